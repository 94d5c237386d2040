"""Does the owner seem to be correcting the agent? A guess from wording, so it only ever makes a suggestion."""

import re
from string import punctuation

# Such as "that's wrong", "no, use the other", "I told you to", "you forgot", "from now on" or "don't do it again".
_ENGLISH = (
    r"\b(?:that|this|it)(?:['’]s| is| was) (?:(?:just|still|all|completely) )?"
    r"(?:wrong|incorrect|not (?:right|correct|what i))"
    r"|^(?:no|nope|wrong)[,.!] +(?!thank|that['’]s (?:all|fine|it|ok)|i['’]m (?:fine|good|ok)|not (?:now|yet|today))"
    r".{0,60}\b(?:not|instead|never|don['’]t|should|meant|wrong|use)\b"
    r"|\bi(?: already| just|['’]ve| have)? (?:told|asked) you (?:to|not|never|before|already|that)\b"
    r"|\byou(?:['’]re| are| were) (?:wrong|mistaken)\b|\byou (?:forgot|should(?:n['’]t| not)? have|misunderstood)\b"
    r"|\byou (?:\w+ ){1,2}(?:the wrong|it wrong)\b|\bfrom now on\b|\bhow many times (?:do|have|must) i\b"
    r"|\b(?:stop doing|(?:don['’]t|never) (?:\w+ ){1,4}again)\b|^actually,? .{0,80}\b(?:not|instead)\b"
)
_CHINESE = (
    r"^(?:不对|错了|不是的|不是这样)|(?:你|又|搞|弄|写|说|记|理解|发)错了|(?<!对)不对[，。！,!]|我(?:不是|已经|早就)?(?:跟你|和你)?说(?:过|了多少)"
    r"|我不是让你|(?<!是)不是.{1,20}[，,](?:而|应该)?是"
    r"|(?:以后|下次|今后)(?:都|请|一律)?(?:不要|别|记得|必须|要(?![^。！，]*[？?]))|从现在(?:起|开始)"
    r"|你(?:又)?忘了|不要再|别再"
)
_QUOTED = r"(?ms)```.*?(?:```|\Z)|^>[^\n]*|\"[^\"\n]*\"|“[^”\n]*”"
_CONDITION = r"(?:if|whether|when|unless) (?:\w+ ){0,2}(?:that|this|it|you)\b[^.,;!]*"  # "if that is wrong"
_SIMPLIFIED = str.maketrans("對錯這樣寫說記發經過讓應該後請別須從現開", "对错这样写说记发经过让应该后请别须从现开")
# Each English pattern needs one of these words. Few messages have any, and the patterns are slow.
_CUES = frozenset(b"wrong incorrect not no nope you now times stop again actually".split())
_SPACED = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))


def is_correction(message: str) -> bool:
    """Quoted and pasted text is ignored, because somebody else wrote it. So are conditions."""
    if message.isascii() and _CUES.isdisjoint(message.lower().encode().translate(_SPACED).split()):
        return False
    own = re.sub(_QUOTED, " ", message).strip().lower()
    own = re.sub(_CONDITION, " ", own)
    if re.search(_ENGLISH, own):
        return True
    return not own.isascii() and bool(re.search(_CHINESE, own.translate(_SIMPLIFIED)))
