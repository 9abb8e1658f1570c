"""Pages: recognising the words in a picture, and putting words that have a place in reading order."""
