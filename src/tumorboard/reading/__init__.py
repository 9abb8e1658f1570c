"""Text and lexicons in, findings out. The layers, in order:

repair → scan → sentences → sizes → phrases → scope → setting → asides → places → statements → verdict, topics
→ extract → timeline
"""

from tumorboard.reading.lexicon import Lexicon, compile_lexicon
from tumorboard.reading.reader import WORD_FILES, RuleReader

__all__ = ["WORD_FILES", "Lexicon", "RuleReader", "compile_lexicon"]
