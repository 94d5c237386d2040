"""What credentials look like, and what only looks like one. `secrets` does the searching.

The guard plugin runs everything down to NOT_A_VALUE in JavaScript: use no named groups or possessive repeats there.
"""

# A token is sought only in a run of at least this many of these characters.
SHORTEST_TOKEN = 20
TOKEN_MARKS = "_-.~+/="

_MIXED = r"(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])"  # so that a long snake_case name is no token
# (literal that starts the secret, the pattern of the rest, kind)
TOKENS = (
    ("sk-", r"(?=[\w-]{0,200}\d)(?:[a-z0-9]{1,8}-){0,3}(?=[\w-]{0,60}?[A-Za-z0-9]{16})[\w-]{20,}", "API key"),
    ("sk_", r"(?:live|test)_[A-Za-z0-9]{16,}", "Stripe key"),
    ("sk_", r"(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{32,}", "API key"),
    ("rk_", r"(?:live|test)_[A-Za-z0-9]{16,}", "Stripe key"),
    ("whsec_", r"[A-Za-z0-9+/]{24,}=*", "webhook secret"),
    *((f"gh{letter}_", r"[A-Za-z0-9]{20,}", "GitHub token") for letter in "pousr"),
    ("github_pat_", r"\w{20,}", "GitHub token"),
    *((f"gl{use}-", r"[\w-]{20,}(?:\.\w\w\.\w{9})?", "GitLab token") for use in ("pat", "rt", "dt", "ptt")),
    ("xox", r"[abcdeprs]-[A-Za-z0-9-]{15,}", "Slack token"),
    ("xapp-", r"\d-[A-Za-z0-9-]{20,}", "Slack token"),
    ("AKIA", r"[A-Z0-9]{16}\b", "AWS key ID"),
    ("ASIA", r"(?=[A-Z]{0,15}\d)[A-Z0-9]{16}\b", "AWS key ID"),
    ("ABSK", r"[A-Za-z0-9+/]{60,}=*", "AWS Bedrock key"),
    ("LTAI", r"[A-Za-z0-9]{16,26}\b", "Alibaba Cloud key ID"),
    ("AKID", r"[A-Za-z0-9]{32}\b", "Tencent Cloud key ID"),
    ("AIza", r"[\w-]{30,}", "Google API key"),
    ("GOCSPX-", r"[\w-]{20,}", "Google client secret"),
    ("ya29.", r"[\w.-]{30,}[\w-]", "Google access token"),
    ("1//0", r"[\w-]{40,}", "Google refresh token"),
    ("hf_", r"[A-Za-z0-9]{30,}", "Hugging Face token"),
    ("npm_", r"[A-Za-z0-9]{30,}", "npm token"),
    ("pypi-Ag", r"[\w-]{30,}", "PyPI token"),
    ("rubygems_", r"[a-f0-9]{40,}", "RubyGems token"),
    ("dckr_pat_", r"[\w-]{20,}", "Docker Hub token"),
    ("AKCp", r"[A-Za-z0-9]{40,}", "Artifactory key"),
    ("tvly-", r"(?:dev-|prod-)?[A-Za-z0-9][\w-]{23,}", "API key"),
    *((start, r"[A-Za-z0-9]{32,}", "API key") for start in ("gsk_", "xai-", "pplx-", "r8_")),
    *((start, _MIXED + r"[\w-]{32,}", "API key") for start in ("nvapi-", "jina_", "pcsk_")),
    ("lsv2_", r"(?:pt|sk)_\w{32,}", "LangSmith key"),
    ("SG.", r"[\w-]{16,32}\.[\w-]{30,}", "SendGrid key"),
    ("key-", r"(?<![\w-]key-)[a-f0-9]{32}\b", "Mailgun key"),
    ("xkeysib-", r"[\w-]{40,}", "Brevo key"),
    ("SK", r"[a-f0-9]{32}\b", "Twilio key"),
    ("shp", r"(?:at|ca|pa|ss)_[A-Fa-f0-9]{32,}", "Shopify token"),
    ("sq0", r"(?:atp|csp)-[\w-]{22,}", "Square token"),
    ("EAA", r"(?<![+/]EAA)" + _MIXED + r"[A-Za-z0-9]{80,}(?![\w+/=])", "Meta token"),
    ("ntn_", r"[A-Za-z0-9]{36,}", "Notion token"),
    ("secret_", r"[A-Za-z0-9]{40,}", "Notion token"),
    ("lin_api_", r"[A-Za-z0-9]{32,}", "Linear key"),
    ("ATATT", r"[\w=-]{40,}", "Atlassian token"),
    ("figd_", r"[\w-]{32,}", "Figma token"),
    ("PMAK-", r"[a-f0-9-]{40,}", "Postman key"),
    ("pat-", r"(?:na|eu)\d-[a-f0-9-]{36}", "HubSpot token"),
    ("dapi", r"[a-f0-9]{32}\b", "Databricks token"),
    ("sbp_", r"[a-f0-9]{40}", "Supabase token"),
    ("nfp_", r"[A-Za-z0-9]{32,}", "Netlify token"),
    ("pscale_", r"(?:tkn|pw|oauth)_[\w-]{30,}", "PlanetScale token"),
    ("tskey-", r"[a-z]{3,8}-[A-Za-z0-9]{6,30}-[A-Za-z0-9]{16,}", "Tailscale key"),
    ("sntry", r"[su]_[\w+/=]{40,}", "Sentry token"),
    *((start, _MIXED + r"[\w+/]{32,}=*", "Grafana token") for start in ("glsa_", "glc_")),
    ("NRAK-", r"[A-Z0-9]{27}", "New Relic key"),
    ("SEC", r"[a-f0-9]{64}\b", "DingTalk signing secret"),
    ("hvs.", r"[\w-]{24,}", "Vault token"),
    ("dp.", r"(?:pt|st|sa)\.(?:[\w-]{1,40}\.)?[A-Za-z0-9]{40,}", "Doppler token"),
    ("ops_eyJ", r"[\w+/-]{40,}=*", "1Password token"),
    ("AGE-SECRET-KEY-", r"[A-Z0-9]{40,}", "private key"),
    ("eyJ", r"[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,}", "JSON web token"),
)
# (literals of which the secret holds one somewhere, its whole pattern, kind)
ODD_TOKENS = (
    # The bot's number in base64, a time and a signature. "nd", "nt", "od" and "ot" are too common to be clues.
    (
        ("MT", "Mj", "Mz", "Nj", "Nz", ".G", ".X", ".Y"),
        r"(?:(?:M[Tjz]|N[jz])[A-Za-z0-9]{21,26}\.[\w-]|[NO][DT][A-Za-z0-9]{21,26}\.[GXY])[\w-]{5}\."
        + _MIXED
        + r"[\w-]{27,}",
        "Discord bot token",
    ),
    (("Q~",), r"[\w.~-]{3}\dQ~[\w.~-]{30,36}[\w~-]", "Azure client secret"),
    (("_v1_",), r"do[opr]_v1_[a-f0-9]{40,}", "DigitalOcean token"),
    ((".atlasv1.",), r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{40,}", "Terraform token"),
    (("-us",), r"[a-f0-9]{32}-us\d\d?(?![\w-])", "Mailchimp key"),
    (("pat",), r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}", "Airtable token"),
)
# (literal that comes before the secret, the pattern of the rest with the secret as its group, kind)
IN_CONTEXT = (
    # The password may hold an @ itself: postgres://app:p@ss@db
    ("://", r"""[^\s/:"']{0,100}:(?!\d{1,5}[?#,"'])([^\s/@"]{1,200}(?:@[^\s/@"',?]{1,60})?)@""", "password in a URL"),
    # Only in the address of a database can a slash be told from the start of a path.
    *((f"{end}://", r"""[\w.-]{1,60}:(?!\d{1,5}/)([^\s/@"']{1,60}/[^\s@"']{1,100})@""", "password in a URL")
      for end in ("postgres", "sql", "redis", "mongodb")),
    ("://", r"(?=[A-Za-z_-]{0,60}\d)([\w-]{32,200})@(?![\w.]{0,60}sentry)", "token in a URL"),
    (":AA", r"(?<=\d{6}:AA)([\w-]{30,})", "Telegram bot token"),
    ("hooks.slack.com/", r"(?:services|workflows|triggers)/([\w/]{20,})", "webhook address"),
    ("/webhooks/", r"\d+/([\w-]{30,})", "webhook address"),  # Discord
    ("/hook/", r"(?:(?<=/bot/v2/hook/)|(?<=/bot/hook/))([\w-]{30,})", "webhook address"),  # Feishu
    ("/webhook/send?key=", r"([\w-]{30,})", "webhook address"),  # WeCom
    ("/IncomingWebhook/", r"([\w/-]{30,})", "webhook address"),  # Teams
    ("hooks.zapier.com/hooks/catch/", r"\d+/(\w{6,})", "webhook address"),
    ("earer ", r"(?<=[Bb]earer )(?![a-z\d]{1,9}(?:[-/][a-z\d]{1,12}){1,6}(?![\w/-]))"
     r"(?=[\w.~+/-]{0,200}\d)([\w.~+/-]{15,}[\w~+/-]=*)", "bearer token"),
    ("ation: Basic ", r"(?![a-z]+\b)([A-Za-z0-9+/]{12,}=*)", "password"),
)  # fmt: skip
PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[^#`]{0,8000}?-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+)"
)
NOT_A_VALUE = (
    r"(?i:redacted|your[_-]|placeholder|xxxx|\*\*\*|\.\.\.|…|environ|getenv|\benv[.:]|^https?:|^(?:none|null|true|false)$)"
    r"|^[$<{%\[(]|^[~.]{0,2}/(?![\w+/]{39,}=)[\w.-]+/|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^[a-z_.]+[(\[]|^[a-z_]+(?:\.[a-z_]+)+$|^\d{4}-\d\d-\d\d"
)

ARGUMENT = (
    r"""(?:\\?"(?P<double>[^"\n]{1,200}?)\\?"|'(?P<single>[^'\n]{1,200})'|(?P<bare>(?!-)[!#-&(-:=?-\[\]-_a-~]++))"""
)
# Further words of the same command, which may go on after a backslash.
_WORDS = r"(?=\s)(?:[^\n|;&` ]| (?!ssh |mkdir |cp |date |ss )|&(?![& ])|(?<=\\)\n){0,400}?"
_AFTER_USER = r"""["']?(?:[^\s:"']{0,100}):"""
_CURL_USER = rf"{_WORDS} (?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =])"
# (a command, what lies between it and its password). Each has a flag within this many characters.
FLAG_REACH = 450
COMMANDS = (
    ("mysql", rf"\w{{0,10}}{_WORDS} (?-i:-p)(?!rint)"),  # after `-p ` comes the database
    ("mariadb", rf"[\w-]{{0,10}}{_WORDS} (?-i:-p)"),
    ("curl", _CURL_USER + _AFTER_USER),
    ("http", rf"s? (?:[^\n|;`]{{0,200}}? )?(?:-a|--auth)[ =]{_AFTER_USER}"),  # HTTPie
    ("sshpass", r" (?:-v )?-p ?"),
    ("redis", rf"-(?:cli|benchmark){_WORDS} -a "),
    ("login", rf"{_WORDS} -p[ =]"),  # docker, podman, helm, az, oc
    ("mongo", rf"(?:sh|dump|restore|export|import)?{_WORDS} -p ?(?!\d+:\d|rint)"),
    ("smb", rf"(?:client|get){_WORDS} (?:-U ?|--user[ =])[\"']?[^\s%]{{1,100}}%"),
    ("ldap", rf"[a-z]{{3,8}}{_WORDS} (?-i:-w) "),
    ("sqlcmd", rf"{_WORDS} (?-i:-P) ?"),
    ("ipmitool", rf"{_WORDS} (?-i:-P) ?"),
    ("mosquitto_", rf"[ps]ub{_WORDS} (?-i:-P) "),
    ("zip", rf"(?<!gzip){_WORDS} (?-i:-P) ?"),
    ("7z", rf"[az]? [aelxt]{_WORDS} -p"),
    ("rar ", rf"[aelxt]{_WORDS} -h?p"),
    ("lftp", rf"{_WORDS} -u [^\s,]{{1,100}},"),
    ("htpasswd", r" -[a-z]{0,4}(?-i:b)[a-z]{0,4} (?:\S{0,99}[./]\S{1,99} )?[\w-]{1,40} "),
    ("gh secret set", rf"{_WORDS} (?:-b|--body)[ =]"),
    ("openssl", rf"{_WORDS} (?:-pass(?:in|out|word)? pass:|-k )"),
)
# The same, for those that take it without a flag.
STATEMENTS = (
    ("redis-cli", rf"{_WORDS} auth(?: default)? "),
    ("vault login ", r"(?=\w{1,3}\.\w{20})"),
    (".login(", r"""[^,()\n]{1,80}, ?(?=["'])"""),  # smtp.login(user, "hunter2")
    ("sqlplus", r"(?: -\w){0,3} \w{1,40}/(?=[^\s@]{1,100}+(?:@|\s|$))"),
    ("rabbitmqctl", r" (?:add_user|change_password) \S{1,100} "),
    ("net use", rf"r?{_WORDS} /user:\S{{1,100}} (?!/)"),
    ("identified ", r"""(?:with \w{1,40} )?by (?=["'])"""),
    ("-securestring", r""" (?:-String )?(?=["'])"""),
    # echo hunter2 | sudo -S, echo root:hunter2 | chpasswd
    ("echo ", r"""(?:-n )?(?:["']?\w{1,40}:(?=[^\n|]{1,100}\| ?(?:sudo )?chpasswd)"""
     r"""|(?=[^\n|]{1,100}\|(?: ?sudo (?-i:-k?S)|[^\n|]{0,200}--password-stdin| ?passwd --stdin)))"""),
)  # fmt: skip
# (literal, the pattern that ends in it, with the password as its group)
BEFORE_LITERAL = (
    ("@tcp(", r"\w:(\S{4,60})@tcp\($"),  # Go's root:hunter2@tcp(db)/shop
    ("the password", r"""(?<![!-~])["'`]?([^\s"'`]{6,60})["'`]? (?:as|is|for) the password$"""),
)
# A command as Python's errors and Docker show it: ['curl', '-u', 'ada:hunter2']
LISTED_WORD = r"""'[^'\n]{0,400}'|"[^"\n]{0,400}\""""
LISTED_COMMAND = rf"\[(?:(?:{LISTED_WORD}),\s{{0,20}}){{1,60}}+(?:{LISTED_WORD})?"
REST_OF_VALUE = r"(?:[;,](?=\w*\d)[\w!@#%^*+-]{1,100}+(?![=:(]))*"  # DB_PASS=ab3;x9, but not ab3;echo or ab3;V2=1
PORTS = r"[\d.]*\d:\d+(?::\d+)?"  # docker run --name mysql -p3306:3306

_WHICH = r"(?:[_-]?(?:\d|prod|production|dev|staging|test|live|ro|rw|new|old|backup|confirmation))?"  # API_KEY_PROD
# A name with letters outside ASCII is compared in one case only, so its first letter is left out on purpose.
_OTHER_PASSWORD_NAMES = (
    "密码",
    "密碼",
    "口令",
    "授权码",
    "パスワード",
    "비밀번호",
    "ароль",
    "ontraseña",
    "mot de passe",
)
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
USER_AND_PASSWORD = r"""[\w.@-]{1,60}(?::| ?/ ?|["'], ?(?=["']))""" + ARGUMENT

# (literal, the pattern of the rest with "a=1; b=2" as its group)
COOKIE_LISTS = (
    (
        "cookie",
        r"""s?(?:\\?["'*`]){0,2}(?: header)?(?: ?[:=：] ?| is | was | ?[是为] ?| )(?:\\?["'`])?"""
        r"""(?=[\w.-]{1,80}=)([^\n'"`]++)""",
    ),
    ("cookie", r"""s?["']? ?[:=] ?\{([^\n{}]{1,2000}+)"""),  # {"session": "…"}
    ("curl", _WORDS + r""" -b ["']?([^\n'"`]++)"""),
)
COOKIE = r"""(?:^|[;,] ?)["']?([\w.-]{1,80})(?:=|["']: ?["'])([!#-&(-+\--:<-\[\]-~]{8,}+)"""
SESSION_COOKIE = r"(?i)sess|sid|auth|token|jwt|login|remember"
HARMLESS_COOKIE = r"(?i)^(?:_g|_fbp|utm_|hm_|expires|domain|path)"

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
