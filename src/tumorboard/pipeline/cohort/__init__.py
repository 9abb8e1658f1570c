"""A cohort through many workers, in order, with every record accounted for."""
