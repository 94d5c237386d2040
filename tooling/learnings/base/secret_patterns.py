"""The credentials that their shape or place gives away: tokens, URLs, commands and cookies. `secrets` searches.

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
PORTS = r"[\d.]*\d:\d+(?::\d+)?"  # docker run --name mysql -p3306:3306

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
