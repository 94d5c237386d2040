"""Tell an instruction from a fact or a story by its wording, in English or Chinese."""

import re

from learnings.recall.tokens import load_stop_words

_VERBS = frozenset(
    """accept acknowledge act add address admit advance alert allow analyze announce answer append apply archive ask
    assume attach avoid back batch be begin break bring build call cancel capture challenge change check choose
    cite clarify classify clean clear close collect commit compare compile complete configure confirm consider consult
    continue convert copy count create decide declare define delegate delete deliver deploy describe detect diagnose
    disable distinguish do document double-check download draft drop earn edit enable end enforce ensure escalate
    evaluate execute explain export extract fetch figure fill filter find finish fix flag focus follow format generate
    get give go group handle have hold identify ignore implement include indent inform inspect install investigate
    invoke keep label launch lead learn leave let limit link lint list load log look maintain make mark match measure
    mention merge mirror monitor move name note notify offer omit open organize pass paste pause persist pick pin ping
    place plan post prefer prefix prepare present preserve print prioritise prioritize proceed promote propose protect
    provide publish pull push put query quote react read rebase rebuild record redact refer refresh refuse regenerate
    reject remember remind remove rename repeat replace reply report request require rerun reset resolve respect respond
    restart restore restrict resume retry return reuse review rewrite rotate route run save say scan schedule search
    select send separate set share show sign skip sort spawn speak specify spell split squash start state stay stick
    stop store strip submit suggest summarise summarize surface switch sync tag take talk tell test think track
    translate treat triage trust try turn update upload use validate verify wait warn watch work wrap write""".split()  # noqa: SIM905
)
_NO_VERBS = ("like", "without", "within", "across", "inside", "outside", "since", "via", "per", "half", "twice", "made")
_CHINESE_VERBS = (
    "使用|采用|改用|用(?![户途于法例量时])|检查|确认|确保|验证|核对|核实|查看|读取|阅读|记录|写入|更新|保存|保持|保留|删除|清理"
    "|运行|执行|调用|发送|回复|回答|汇报|报告|通知|提醒|询问|告知|搜索|扫描|整理|归档|备份|提交|推送|标注|标记|注明|说明|列出"
    "|给出|提供|添加|创建|生成|设置|等待|停止|重试|尝试|遵循|遵守|回顾|审查|评估|测试|重启|启用|禁用|开启|关闭|把|将"
)
# An order that is plain whatever stands around it.
_ORDER = re.compile(
    r"\b(?:must|should(?:n't)?|shall|mandatory|forbidden|prohibited|make sure|be sure|ha(?:ve|s) to|needs? to"
    r"|(?:is|are) (?:required|not allowed)|requires? (?:\w+ )?(?:approval|confirmation|permission)"
    r"|нельзя)\b|[,(] ?never (?!\w+(?:ed|en)\b)|\bi(?: am|'m| will) never\b"
    r"|必[须須]|[务務]必|禁止|[严嚴]禁|不[要得准许許]|[绝絕]不|[绝絕][对對]不|切勿|切忌|[请請]勿|一律|永[远遠]|始终|[应應][该該当當]"
    r"|一定要|千万[别不要]|避免|杜绝|只能|不可(?![用以访达能靠逆见])|不能(?![用访])|不应|不允[许許]|记得|尽量|(?<!已)默认(?:不|只|先|至少|优先)"
)
_NEGATIVE_START = re.compile(
    r"(?:always|never|don't|do not|please|nunca|sempre|siempre|jamais|toujours|niemals|immer|всегда|никогда)\b:? ?\S"
    r"|you may (?!be |have |want |need |see |find |notice )\w|no [\w -]+ (?:in|without|unless|for|on)\b"
)
_CHINESE_START = re.compile(
    rf"(?:先(?![生进前])|别|勿|请(?!求)|要(?![点求素])|需(?![求])|只(?![有是读])|不(?![是同会在存支够足稳再可能])|优先(?!级)|总是"
    rf"|可以(?=直接|自[行由]|随[时意])"
    rf"|(?:再|则|就|也|都|才|并|立即|立刻|马上|直接|主动|定期|统一|默认|及时|每[次天日周月])+(?:{_CHINESE_VERBS}|[不先问说写读查发做走])"
    rf"|(?:{_CHINESE_VERBS}))\s?\S."
    r"|.{1,25}(?:[前后时][，：]? ?(?:先|要|不?需|应|再|立[即刻]|马上|主动|默认)|优先(?!级)|统一用)"
)
_ADVERBS = re.compile(r"(?:(?:also|then|just|only|first|and|but|so|now|otherwise|i always|i never|\w{3,}(?<!p)ly) )+")
# What follows a word that is a noun here, as in "Test results are kept for a week".
_NOUN_USE = re.compile(
    r"(?:\w+ )?(?:is|are|was|were|has|had|can|will|of|\w+[^\We]ed (?:on|in|at|by))\b|[\w /-]{0,12}[=(]"
)
_CONDITION = re.compile(
    r"(?:if|when|whenever|before|after|for|on|in|at|once|while|during|unless|every|each|to|over|by|\w+ly(?=,| \())\b"
)
# A label that gives the order itself, as "Use the safe way: `sync --check`" does. "Test results" and "Log file" do not.
_ORDERING_LABEL = re.compile(
    r"(?:always|never)\b|(?:use|check|verify|ask|keep|avoid|prefer|read|ensure) (?!cases?\b)\w"
)
_ENDS_IN_A_VERB = re.compile(r"(?:if|when|before|after)\b[^,]+, (?:ask|stop|wait|check|confirm|verify|run|use)\W*$")
_LABEL = re.compile(r"[^:：.。!?`]{1,50}(?:: |：)")
_STORY = re.compile(
    r"(?:\d{4}-\d\d-\d\d|已|例如|.{0,12}(?:案例|示例|原因|背景|状态).{0,4}[:：(（])"
    r"|(?:why|reason|status|examples?|problem)\b"
)
_RULE_TITLE = re.compile(
    r"\b(?:never|always|don'ts?|do not|must|forbidden|ask first|rules?|red lines|boundaries|conventions|regras)\b"
    r"|规则|規則|规范|原则|准则|铁律|红线|纪律|禁止|必须|不能"
)
_ADVICE_TITLE = re.compile(
    r"\b(?:lessons?|learn\w+|principles?|guidelines?|safety|security|style|preferences?|values|protocol)\b"
    r"|教训|经验|心得|要求|约束|偏好|风格|安全|注意|底线"
)
_RECORD_TITLE = re.compile(
    r"\b(?:goals?|roadmap|backlog|to-?dos?|changelog|history|status|done|completed|achieve\w+|roster|team|family|20\d\d)\b"
    r"|目标|计划|待办|待改进|历史|状态|已完成|成员"
)
_DATUM = r"[\d`@/]|^[^:：]{1,30}[:：]"  # a number, a path, or a labelled value
_OUTCOME = r"[✅✓❌]\W*$|[(（](?:正确|错误)|正确$"  # it reports how something turned out
_DAY_IN_BRACKETS = r"[(（]\d{4}-\d\d-\d\d[^)）]{0,12}[)）]"
_UNFINISHED = r"\b(?: do\b.*|.{0,12}[:：])?\W*$"  # a title that its items complete
_FORBIDDING_TITLE = re.compile(
    rf"(?i)(?:^|: )\W*(?:never|do not|don['’]ts?|forbidden){_UNFINISHED}|(?:禁止|不能)\w{{0,2}}\W*$"
)
# A title that limits where or when its rules hold.
_SCOPING_TITLE = re.compile(
    r"(?i)(?:^|: )\W*(?:when|if|in|on|for|during|while|with|before|after)\b|(?:[时中下前后]|模式|环境|[群私]聊)\W*$"
    r"|\b(?:chats?|mode)\W*$|\b(?:production|staging|sandbox|discord|slack|telegram|whatsapp|e-?mail|sms|feishu)\b"
    r"|飞书|微信|钉钉|邮件|短信"
)
# Any word before an article is a verb, unless it is a preposition, a pronoun or a participle.
_UNKNOWN_VERB = re.compile(r"(?!\w+(?:[^s]s|[^e]ed|ing) )[a-z]{3,} (?:the|an|every|each|your|any) [a-z`]")
# A line of a manual, as in "`sync` - fetch the calendar", or of a list of things done.
_REFERENCE = re.compile(r"`code`(?: [—–-]|:) |✅")
_QUOTATIONS = r'(?:["“][^"”]*["”][\s/,、]*)+(?:$|[—–(（])'  # examples of what someone may say
_CAPTION = re.compile(r"\*\*[^*]{1,80}(?:[:：]\*\*|\*\*[:：])")
_GLOSSARY_ROW = r"\| *\*\*[^|]*\|[^|]*\|[^|]*\|"
_MARKUP = re.compile(r"[*\"“”]|(?<!\w)_|_(?!\w)|^\[[ x]\] ")
_BREAK = re.compile(r"(?<=[.!?;])\s+|[。！？；]|\s*(?:→|->|=>|—+| – | - |\|)\s*")


def strip_markup(text: str) -> str:
    return _MARKUP.sub("", text.lower().replace("’", "'")).strip()


def is_instruction(text: str, title: str = "", must_be_plain: bool = False) -> bool:
    """Whether it tells the agent what to do. `title` is the line that leads into its list, or else its heading.

    Among notes and in tables, most that starts with a verb is a record or a label, so there an order `must_be_plain`.
    """
    if re.match(_QUOTATIONS, text) or re.match(_GLOSSARY_ROW, text):
        return False
    text = strip_markup(re.sub(r'`[^`]*`|https?://\S+|"[^"]{12,}"', "`code`", text))
    bare = _trim(text)
    if len(re.findall(r"[a-z]+|[^\W\d_]", bare.replace("`code`", "x"))) < 2 or _STORY.match(bare):
        return False
    sentences = [_trim(part) for part in _BREAK.split(text) if not part.endswith("?")]
    if any(_ORDER.search(sentence) for sentence in sentences):
        return True
    clauses = [clause for sentence in sentences for clause in _list_clauses(sentence)]
    if any(_NEGATIVE_START.match(clause) for clause in clauses):
        return True
    is_among_rules = _RULE_TITLE.search(title.lower())
    is_for_an_occasion = re.match(r"(?:when|before|after|if) ", _trim(strip_markup(title)))
    if (must_be_plain or _REFERENCE.match(text)) and not (is_among_rules or is_for_an_occasion):
        return any(re.match(r"(?:use|prefer|avoid|ask) \S|先|优先(?!级)", clause) for clause in clauses)
    if any(map(_is_imperative, clauses)) or _ENDS_IN_A_VERB.match(bare):
        return True
    # Under "Never:" or "Ask first:", an item is an order without a verb of its own.
    is_completed = is_forbidding(title) or re.match(rf"(?i)\W*(?:always|ask first){_UNFINISHED}", title)
    return bool(is_completed) and not _LABEL.match(bare)


def is_caption(text: str) -> bool:
    """Whether it is a bold line that only introduces what follows, as "**Restart the server:**" does a command."""
    return bool(_CAPTION.fullmatch(text)) and not _ORDER.search(text.lower())


def may_be_advice(text: str, title: str, is_among_facts: bool) -> bool:
    """Whether a list item that gives no plain order may still be advice, rather than a fact, a story or an example."""
    bare = _trim(strip_markup(re.sub(_DAY_IN_BRACKETS, "", text)))
    if re.match(_QUOTATIONS, text) or re.search(_OUTCOME, text) or _STORY.match(bare) or _REFERENCE.match(bare):
        return False
    if bare.endswith(("?", "？", ":", "：")) or _RECORD_TITLE.search(title.lower()):
        return False
    return is_title_of_advice(title) or not (is_among_facts or re.search(_DATUM, bare))


def is_title_of_advice(title: str) -> bool:
    return bool(_RULE_TITLE.search(title.lower()) or _ADVICE_TITLE.search(title.lower()))


def is_forbidding(title: str) -> bool:
    return bool(_FORBIDDING_TITLE.search(title))


def is_scoping(title: str) -> bool:
    return bool(_SCOPING_TITLE.search(title))


def find_first_verb(text: str) -> str | None:
    """The verb of its first order, if we know it."""
    for sentence in _BREAK.split(strip_markup(text)):
        for clause in _list_clauses(_trim(sentence)):
            words = _ADVERBS.sub("", clause).split()
            if words and words[0] in _VERBS:
                return words[0]
    return None


def _trim(text: str) -> str:
    """Without the emoji, numbers and marks before its first word."""
    return re.sub(r"^(?:[^\w`]|\d{1,2}[.)、])+", "", text).strip()


def _list_clauses(sentence: str) -> list[str]:
    """The places where an order may start: the sentence, what follows its label, and what follows a condition."""
    while label := _LABEL.match(sentence):
        rest = _trim(sentence[label.end() :])
        if label[0].count(" ") > 3 or (len(label[0]) > 10 and not label[0].isascii() and " " not in label[0]):
            return [label[0], *_list_clauses(rest)]  # too long for a mere label
        if _ORDERING_LABEL.match(label[0]):
            return [sentence, *_list_clauses(rest)]
        sentence = rest
    if _CONDITION.match(sentence):
        return [_trim(part) for part in sentence.split(", ")[1:]]
    return [_trim(part) for part in sentence.split("，")]


def _is_imperative(clause: str) -> bool:
    if adverbs := _ADVERBS.match(clause):
        clause = clause[adverbs.end() :]
    verb, _, rest = clause.partition(" ")
    if verb.endswith(","):  # "read, check and reply" is an order, but "React, TypeScript" is a list of names
        return verb[:-1] in _VERBS and _is_imperative(rest)
    if verb.partition("/")[0] in _VERBS:
        return bool(rest) and not _NOUN_USE.match(rest)
    if _UNKNOWN_VERB.match(clause):
        return verb not in load_stop_words("en") and verb not in _NO_VERBS
    return not clause.isascii() and bool(_CHINESE_START.match(clause)) and not re.search("已|了$", clause)
