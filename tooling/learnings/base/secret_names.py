"""The wording that gives a secret by name, as in "the password is …", and the values that are only words."""

from learnings.base.secret_patterns import ARGUMENT

_WHICH = r"(?:[_-]?(?:\d|prod|production|dev|staging|test|live|ro|rw|new|old|backup|confirmation))?"  # API_KEY_PROD
_CJK_PASSWORD_NAMES = ("密码", "密碼", "口令", "授权码", "パスワード", "비밀번호")
# "Пароль" and "contraseña" lack their first letter, since only a name in ASCII is compared in either case.
_OTHER_PASSWORD_NAMES = (*_CJK_PASSWORD_NAMES, "ароль", "ontraseña", "mot de passe")
# (literal in lower case, what may end the name after it, what it names)
NAMES = (
    ("pass", rf"(?:w(?:or)?d|wort|[ _-]?phrase|code){_WHICH}|", "password"),
    ("pw", r"d?", "password"),
    ("psk", r"", "password"),
    ("ged in", r" as \S{1,40}(?= with | / )", "password"),  # logged in as ada with hunter2
    ("pin", r"(?:[ _-]?(?:code|number)| ?码)?", "PIN"),
    (" code", r"(?:(?<=door code)|(?<=gate code)|(?<=alarm code)|(?<=access code)|(?<=unlock code))", "PIN"),
    ("appid", r"(?<=[?&]appid)(?==[a-f\d]{32})", "key or token"),  # OpenWeather's key; other app IDs are shorter
    ("key", rf"(?<!pattern-key)(?:[_-](?:base|data)|{_WHICH})", "key or token"),
    ("token", _WHICH, "key or token"),
    ("secret", _WHICH, "key or token"),
    ("_pat", r"", "key or token"),
    ("auth", r"(?:orization|[ _-]?code)?", "key or token"),
    ("cred", r"(?:s|entials?)", "key or token"),
    ("login", r"", "key or token"),
    ("sess", r"(?:id|data)|(?<=[?&;]sess)ion(?:_?id)?|(?<=jsess)ionid|ionid(?==)", "key or token"),
    ("sig", r"(?<=[?&-]sig)(?:n|nature)?(?==)", "key or token"),  # ?sig=, &X-Amz-Signature=
    ("cookie", r"(?![\"':=： ]{1,4}[\w.-]{1,80}=[^=\s])", "key or token"),
    *((name, r"", "password") for name in _OTHER_PASSWORD_NAMES),
    *((name, r"", "key or token") for name in ("密钥", "秘钥", "密鑰", "金鑰", "私钥", "令牌", "凭证")),
)
_WHOSE = (
    r"(?: (?:for|of|on|to|at|in|from)(?: [\w@.'’/-]{1,40}){1,4}?| \([^()\n]{1,30}\)| (?:I|we|you|s?he|they) \w{2,9})"
)
_IS = r"(?:is|was|are|(?:should|must|has to|needs to) be)(?: now| still| just| actually| not \S{1,60} but)?"
_CHANGED = r"(?:(?:is|was|been|has been|got) )?(?:now )?(?:(?:re)?set|changed|updated|rotated) to"
# What follows a name. Each group before the value is one way of giving it.
AFTER_NAME = (
    r"""(?:\\?["'*`\]]){0,2}(?:"""
    r"(?P<assigned>[ \t]{0,20}(?:=>|:=|: ?str ?=|[:=：＝](?![:=]))[ \t]{0,20}(?:\*\* ?|\((?=[\"']))?"
    r"""|(?<=["']), ?(?=["'])(?![^\n,]{1,60}["'][,\]:])"""  # define('DB_PASSWORD', 'hunter2')
    r"|>(?=[^<\n]{1,200}</)|\r?\n {1,20}value: )"  # XML, and Kubernetes
    rf"|(?P<said>{_WHOSE}??(?: (?:{_CHANGED}|{_IS}|to|as|with)[:,]? |: |['’]s )"
    r"|(?: (?:provided|given|used|value))?[:：](?: |\r?\n[ \t]{0,8}(?=\S{1,200}+(?:\r?\n|$)(?<!:\n)(?<!:))))"
    r"|(?P<chinese> ?(?:[已经被就也还都现在重新统一默认]{0,4}"
    r"(?:[是为為]|(?:[修更]?[改换換]|设置?|設定?|重置|更新|变)[成为為到]?)了?[:：]? ?|(?<![ -~])(?=[!-~“‘「])))"
    r"|(?P<chinese_said> ?(?:(?:不[对對]|[错錯]了)[，,] ?(?=[应應正]))?"
    r"(?:は|[一-鿿]{1,8}?(?:[是为為成]了?[:：]?|[:：])) ?)"  # 密码我改成 hunter2 了
    r"|(?P<spaced> (?:[|→—–/-] |-> | {0,10}))"
    r")(?:(?P<scheme>Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|SSWS|OAuth) )?"
    r"""(?:\\?"(?P<double>[^"\n]{3,400}?)\\?"|'(?P<single>[^'\n]{3,400})'|`(?P<ticked>[^`\n]{3,400})`"""
    r"|[“‘「](?P<curly>[^”’」\n]{3,400})[”’」]"
    # Google shows an app password as four groups of four letters.
    r"|(?P<grouped>(?:(?<=app password is )|(?<=app password: )|(?<=app_password=))(?:[a-z]{4} ){3}[a-z]{4}\b)"
    # A bare value ends at the next parameter of a URL, but not at every &.
    r"""|(?:["'`]|\*\*)?(?P<bare>(?:[!#-%(-+\--:=?-\[\]-_a-~<>](?<!<(?=/))|&(?![\w.-]{1,40}=|&|amp;|\s)){3,}+))"""
)
REST_OF_VALUE = r"(?:[;,](?=\w*\d)[\w!@#%^*+-]{1,100}+(?![=:(]))*"  # DB_PASS=ab3;x9, but not ab3;echo or ab3;V2=1
USER_AND_PASSWORD = r"""[\w.@-]{1,60}(?::| ?/ ?|["'], ?(?=["']))""" + ARGUMENT

# These are matched against the words of a name, with the word before it: "the cache key", "smtp pass".
PASSWORD_NAME = (
    rf"(?:pass ?(?:w(?:or)?d|wort|phrase|code)|psk|ged in as .+|{'|'.join(_OTHER_PASSWORD_NAMES)})(?: ?\w+)?$"
)
SHORT_PASSWORD_NAME = (
    r"(?:\b|db|ssh|store|key|require|root|admin|user|smtp|mail|ftp|sql|pg|vnc|wifi|bind)(?:pass|pwd?)$"
)
SECRET_KEY_NAME = (
    r"(?:(?:api|access|secret|private|app|auth|account|master|signing|encryption|license|subscription|client|shared)"
    r" ?key(?: \w+)?|(?:token|secret)(?: \w+)?|auth|creds|credentials?|authorization|[密秘私金][钥鑰]|令牌)$"
)
ACCOUNT = r"\b(?:user|username|login|wifi|wi fi|admin|root|db|ssh|account)\b"
USER_AND_PASSWORD_NAME = r"\b(?:auth|creds|credentials?|login)$"
HARMLESS_NAME = (
    r"\b(?:pattern|cache|primary|foreign|unique|sort|partition|idempotency|dedupe?|public|pub|publishable|host|object|s3"
    r"|row|lookup|index|map|dict|hash|redis|routing|shard|issue|group|lock|message|translation|i18n|site"
    r"|gpg|recv|duplicate|composite|entry|file|task|job|item|record|cursor|hot|restore) ?key$"
    r"|(?:mon|tur|don|hoc|whis|joc)key$"
    r"|\b(?:page|next|continuation|pagination|cursor|sync|resume|unexpected|eos|bos|pad|design|cancellation) ?token$"
    r"|\b(?:first|second|third|last|final|single|multi|two|one|render|shadow|proxy|fastcgi|uwsgi|tests?|checks?|must"
    r"|compiler|llvm|opt|lint|review|boarding|season|forward|backward|all|num|n|total|count|min|max|by) pass$"
    r"|\b(?:old ?pwd|gpio pin|led pin|version pin)$"
)

# Names for a kind of value, and what is said about one.
PLAIN_WORD = (
    r"(?i)(?:(?:my|the|a|new|old|db|user|admin|some|test|example|dummy|fake)[_ -]?)?"
    r"(?:pass(?:word|wd|phrase)?|pwd?|token|secret|(?:api[_-]?)?key|value|string|here)"
    r"|change[_-]?(?:me|it|this)|[a-z]{2,}(?:ed|ing|tion|sion|ment|[ai]ble|ness|less|ory|ally|tive)"
    r"|yes|off|nil|str|int|bool|any|not|and|with|for|from|see|use|ask|set|unset|todo|tbd|n/a|empty|blank|wrong|incorrect"
    r"|correct|invalid|valid|unknown|optional|hidden|default|same|weak|strong|error|reset|okay|fail|text|plaintext|env"
    r"|forgot|requires?|needs?|takes?|expects?|before|after|does|must|should|will|when|then|only|also|works|fails"
    r"|prompt|stdin|flag|option|argument|instead|forgotten|sent|stale|auto|random|varchar|file|hash|number|boolean"
)
TECHNICAL_TERM = (
    r"(?i)\b(?:base-?(?:32|58|64)(?:url)?|sha-?\d{1,3}|md5|oauth-?(?:2(?:\.0)?)?|utf-?(?:8|16)|latin-?1|(?:aes|rsa|des)-?\d{0,4}"
    r"|[hre]s(?:256|384|512)|ed25519|x\.?509|pbkdf2|argon2(?:id?|d)?|[bs]crypt|pkcs#?\d+|wpa[23]"
    r"|(?:1password|lastpass|keepass(?:xc)?|bitwarden|keychain|postgresql|javascript|powershell|caching_sha2_password)"
    r"|v\d+(?:\.\d+)*|(?:iso|rfc|cve)-?[\d-]+|k8s|ec2|s3|[23]fa|fido2|auth0|ipv[46]"
    r"|\d+(?:-\d+)?\+?-?(?:char(?:acter)?|step|digit|bit|byte|day|hour|minute|month|word|time|factor)s?)\b"
)
# A path, a file, a call, an attribute, an address or a version.
REFERENCE = (
    r"^(?:[~.]{0,2}/[a-z_.][a-z_./-]*\d*$|[A-Za-z]:(?:\\|/|$)|\w+://|arn:|op://|!\w+$|@[a-z./]+$|0x[0-9a-fA-F]{40}$)"
    r"|^[\w./~-]+\.(?:json|ya?ml|toml|txt|md|pem|key|pub|env|py|[jt]s|sh|conf|ini|p12|csv|log|html?"
    r"|com|org|net|io)(?::\d+)?$"
    r"|^[A-Za-z_][\w.]*[(\[][A-Za-z_]*[)\]]*$|^[a-z_]+\.[\w.]+[(\[]"
    r"|^(?:[a-z_]+\d*\.)+[a-z_][A-Za-z_]*$|^v?\d+(?:\.\d+)+$|^\.[a-z]+$"
    r"|^(?:[A-Z][a-z]+)+(?:Error|Exception|Str|String)$"
    r"|^(?:[A-Z]{2,6}-|ERR(?:OR)?|HTTP)\d{1,8}(?:-[A-Z\d]{3,4})?$|^\d+(?:/\d+|%|m?s|px)$"
)
IDENTIFIER = r"(?i)^(?:sha-?\d+|md5)[:=-]|^(?:pk_(?:live|test)_|AAAA[BC]3Nza|ssh-|agent:)"  # public
VARIABLE = r"[a-z]+(?:_[a-z]+)+|[a-z]+(?:[A-Z][a-z]+)+"  # db_password, dbPassword
_PART = r"(?>[A-Z]{2,}\d?|[A-Za-z][a-z]*\d{0,4}|\d+[a-z]?)"  # atomic, or a long slug takes exponential time
SLUG = rf"{_PART}(?:[_./:-]{_PART})+"  # user-profile-v2
ADJECTIVE = r"(?:[\w.]+-){1,2}(?:[a-z]{2,}(?:ed|ive|ble|ic|less|ant|ent)|only|safe|like|style|long|free|old|bound)!?"
MESSAGE = r"(?i)\b(?:password|enter|must|is|not|required|invalid|failed|your|please|too|wrong|incorrect|denied)\b"
