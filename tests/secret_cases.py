"""Invented secrets in their sentences, and sentences that hold none. Written and labelled by a model.

«…» marks a secret. Inside it, or anywhere in an innocent sentence, <a24> stands for 24 seeded random characters of the
alphabet `a`, <w> for a password that a person might choose, and ¦ for nothing: so no scanner finds a secret here.
"""

import random
import re
import string
from typing import NamedTuple

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "d": "123456789",
}
WORDS = ("Maple", "otter", "Quartz", "harbor", "Violet", "ninja", "Cobalt", "mango")


class Case(NamedTuple):
    text: str
    redacted: str
    secrets: list[str]


def build_case(template: str, seed: int = 0) -> Case:
    chance = random.Random(f"{seed} {template}")

    def invent_value(match: re.Match[str]) -> str:
        if match[0] == "<w>":
            return "".join(chance.sample(WORDS, 2)) + chance.choice(("", "", "@", "#")) + str(chance.randint(10, 9999))
        return "".join(chance.choices(ALPHABETS[match[1]], k=int(match[2])))

    text = template.replace("<uuid>", "<h8>-<h4>-<h4>-<h4>-<h12>")
    text = re.sub(r"<w>|<([abuhd])(\d+)>", invent_value, text).replace("¦", "")
    return Case(re.sub("[«»]", "", text), re.sub("«[^»]*»", "[REDACTED]", text), re.findall("«([^»]*)»", text))


def split_lines(block: str) -> list[str]:
    return [line.replace("⏎", "\n") for line in block.splitlines() if line]


SECRETS = split_lines(r"""
The job ran with DB_PASS=«<w>» and failed
export MYSQL_PWD=«<w>»
SMTP_PASS: «<w>»
REDIS_AUTH=«<a20>» was stale
STRIPE_KEY=«<a32>»
MAPS_KEY: "«<h32>»"
PGPASSWORD=«sword¦fish» psql -h db
JWT_SECRET=«purple-monkey-¦dishwasher»
SECRET_KEY_BASE=«<h64>»
AZURE_DEVOPS_PAT=«<a52>»
BASIC_AUTH=ada:«<w>»
database:⏎  password: «sword¦fish»⏎  port: 5432
- name: DB_PASSWORD⏎  value: "«<w>»"
{"user": "ada", "pass": "«<w>»"}
{\"password\": \"«<w>»\"}
{"clientSecret": "«<a34>»"}
{"auths": {"registry.example": {"auth": "«<a38>==»"}}}
db_pwd = "«<w>»"
credentials = "«<a28>»"
spring.datasource.password=«<w>»
<password>«<w>»</password>
define('DB_PASSWORD', '«<w>»');
os.environ["SEARCH_TOKEN"] = "«<a30>»"
requests.get(url, auth=("ada", "«<w>»"))
//registry.example/:_authToken=«<uuid>»
deploy --api-key «<h32>» --region eu
backup --pass «<w>» --to s3
keytool -list -storepass «<w>»
machine git.example login ada password «<w>»
requirepass «<w>»
mysql -u root -p«<w>» shop
mysqldump -h db -uroot -p'«<w>»' shop > shop.sql
curl -u ada:«<w>» https://shop.example/orders
curl -s https://shop.example \⏎  --user "ada:«<w>»"
sshpass -p «<w>» ssh ada@host
redis-cli -h cache -a «<w>» ping
docker login -u ada -p «<w>» registry.example
mongosh --host db -u ada -p «<w>»
smbclient //nas/share -U ada%«<w>»
wget --user ada --password «<w>» https://files.example/a.zip
ldapsearch -x -D cn=admin -w «<w>» -b dc=shop
sqlcmd -S db -U sa -P «<w>»
sqlplus scott/«<a12>»@orcl
unzip -P «<w>» payroll.zip
7z x -p«<w>» payroll.7z
echo '«<w>»' | sudo -S apt update
htpasswd -b .htpasswd ada «<w>»
openssl pkcs12 -in a.p12 -passin pass:«<w>»
CREATE USER ada IDENTIFIED BY '«<w>»';
ALTER ROLE ada WITH PASSWORD '«<w>»';
postgres://app:«<w>»@db.example/shop
redis://:«<a16>»@cache:6379/0
Server=db;User Id=sa;Password=«<w>»;Encrypt=true
Driver={SQL};Uid=sa;Pwd=«<w>»;
AccountName=shop;AccountKey=«<b86>==»;EndpointSuffix=core.example
jdbc:mysql://db/shop?user=ada&password=«<w>»&useSSL=false
GET https://api.example/v1/weather?city=Oslo&key=«<h32>» gave 403
https://files.example/a.csv?sv=2024&sig=«<a43>%3D»
https://<h8>.example/x?X-Amz-Signature=«<h64>»
git clone https://«<h40>»@git.example/shop.git
Cookie: session=«<a32>»
Cookie: theme=dark; sid=«<h32>»; lang=en
Set-Cookie: PHPSESSID=«<h26>»; Path=/; HttpOnly
curl -b 'connect.sid=«s%3A<a32>»' https://shop.example
Authorization: Bearer «<a40>»
authorization: basic «<a26>==»
Authorization: Token «<h40>»
-H "X-Api-Key: «<a32>»"
Discord turned away «MT<a24>.G<a5>.<a38>»
The old bot used «OD<a22>.Y<a5>.<a27>»
https://discord.com/api/v10/web¦hooks/<d18>/«<a68>»
https://api.telegram.org/bot<d10>:AA«<a33>»/getMe
https://hooks.slack¦.com/services/«T<u8>/B<u8>/<a24>»
https://open.feishu.cn/open-apis/bot/v2/hook/«<uuid>»
https://oapi.dingtalk.com/robot/send?access_token=«<h64>»
https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=«<uuid>»
https://shop.webhook.office.com/webhookb2/<uuid>@<uuid>/Incoming¦Webhook/«<h32>/<uuid>»
数据库密码是 «<w>»
密码改成了«<w>»，记得更新
服务器密码：«<w>»
WiFi密码«<d8>»
密码已经重置为“«<w>»”
飞书应用的密钥为 «<a32>»
邮箱授权码是«qwhz¦kbnd¦xrtp¦ajcv»
the PIN is «<d4>»
My card's pin code: «<d6>».
wifi password «<w>»
The password for the staging box is «<w>».
She changed the password to «<w>» yesterday
The password is "«open ¦sesame»"
The passphrase is «correct-horse-¦battery-staple»
**Password**: `«<w>»`
The login is admin / «<w>»
Use the API key «<a32>» for now
The token was «<h40>», now revoked
401 with «sk-¦ant-api03-<a90>»
push failed with «gh¦p_<a36>»
«gl¦pat-<a20>» expired
«xox¦b-<d12>-<d12>-<a24>» lacks a scope
«xapp-¦1-A<u10>-<d13>-<h64>» is for socket mode
signed by «AK¦IA<u16>»
aws_secret_access_key = «w<b39>»
OSS refused «LT¦AI<a20>»
COS refused «AK¦ID<a32>»
Maps refused «AI¦za<a35>»
«ya29¦.<a80>» ran out
Groq refused «gsk¦_<a52>»
Mail went out with «SG¦.<a22>.<a43>»
Stripe refused «sk_¦live_<a24>»
Signed with «whsec¦_<a32>»
The shop uses «shp¦at_<h32>»
Notion refused «ntn¦_<a46>»
doctl used «dop¦_v1_<h64>»
Vault sealed out «hvs¦.<a90>»
Entra gave «<a3>8Q¦~<a34>»
Mailchimp refused «<h32>-us¦14»
It sent «ey¦J<a30>.ey¦J<a50>.<a43>»
«-----BEGIN OPENSSH PRIVATE¦ KEY-----⏎<b64>⏎<b64>⏎-----END OPENSSH PRIVATE¦ KEY-----»
""")

INNOCENT = split_lines(r"""
The password is case-insensitive on that portal
The token is base64-encoded before it is sent
The API key is OAuth2-scoped, so it cannot read the calendar
The passphrase was mistyped!
The password is SHA-256 hashed
The password is bcrypt-hashed at rest
The password is 12-character minimum
The password is 1Password-managed
The secret is AES-256-GCM encrypted
The token is RS256-signed and short-lived
The password was changed on 2026-03-04
The password is stored in the keychain
The password for the router is printed underneath
password: incorrect, so the login failed
Password: required
Password authentication failed for user ada
The password reset-flow-v2 page is slow
Ask for the PIN before paying
The PIN is 6 digits long
Pin numpy to 1.26.4
We pin 2048 as the size
LED_PIN=13
The key is consistency
The key point is to retry
Credentials are in ~/.aws/credentials
Login failed: timeout after 30s
Send a Bearer authentication header
Use Bearer tokens-from-oauth2-flow here
Authorization: Basic authentication is off
The cookie is HttpOnly and SameSite=Lax
Cookie: theme=dark; lang=en-GB
Set-Cookie: _ga=GA1.2.<d10>.<d10>; Path=/
Cookie: session=<value>
密码错误，请重试
密码是必填项
密码是 base64 编码的
密码为空时会报错
密码改成了新的，记得更新
密钥是 RSA-2048 格式
令牌过期后返回 401
密码长度至少 12 位
密码保存在 .env 文件里
- Pattern-Key: deploy.missing_env
- Pattern-Key: api.oauth2.token-expired-401
cache_key=<h32>
CACHE_KEY=user-profile-v2
The primary key is <uuid>
primary key: order_id
Idempotency-Key: <uuid>
sort_key = "created_at"
PARTITION_KEY=tenant42
key: reports/2026/q1-summary.csv
key=value pairs are split on spaces
public_key: <b43>=
Host key SHA256:<a43> changed
sessionKey: agent:main:telegram:<d9>
hotkey: Ctrl+Shift+F5
bypass=cloudflare2024
passed=128 failed=0
PASS: test_login_2fa
--- PASS: TestRetry3Times (0.02s)
first_pass=draft2final
RENDER_PASS=shadow
proxy_pass http://127.0.0.1:8080;
pass: 12/12
Pass --force2 to skip the check
PWD=/home/ada/work
OLDPWD=/tmp
max_tokens: 4096
token_count=183920
next_page_token=<a32>
tokenizer: cl100k_base
Unexpected token '<' at position 0
author: ada1815lovelace
auth: oauth2
USE_AUTH=true
AUTH_URL=https://auth.example/oauth2/token
DB_PASS=$DB_PASS
DB_PASS=${{ secrets.DB_PASS }}
API_KEY=<your key>
API_KEY=your-api-key-here
OPENAI_API_KEY=sk-...
password=********
password=[REDACTED]
password = getpass()
connect(password=db_password)
password: str
token = response.json()["access_token"]
apiKey: process.env.MAPS_KEY
api_key = settings2025.api_key
SSH_KEY=~/.ssh/id_ed25519
TLS_KEY=server2026.pem
PASSWORD_FILE=/run/secrets/db
secretName: shop-tls-2026
mysql -u root -p shop
mysql -h db -P3306 -u root
mysql -u root -p"$MYSQL_PWD" shop
docker run --name mysql -p3306:3306 mysql:8
docker run --name mongo -p 27017:27017 mongo
curl -u "$USER:$TOKEN" https://api.example
curl -u user:password https://api.example
docker login --password-stdin registry.example
The --password flag is deprecated
sshpass -p "$PASS" ssh host
mkdir -p build/2026 && ssh -p 2222 host
redis-cli -p 6380 ping
postgres://postgres:postgres@localhost:5432/test
https://example.com:8080/@someone
git@git.example:shop/api.git
https://shop.example/search?q=keys&page=2
commit <h40>
image sha256:<h64>
request_id=<uuid>
See ERR-20260307-A1B for the token bug
the task-scheduler-configuration-2026-notes file
""")

# Written once the code was done, and scored before it was tuned to them.
LATER_SECRETS = split_lines(r"""
docker run -d -e POSTGRES_PASSWORD=«<w>» -p 5432:5432 postgres:16
kubectl create secret generic db --from-literal=password=«<w>»
$env:OPENROUTER_API_KEY = "«sk-¦or-v1-<h64>»"
setx BRAVE_API_KEY «BSA<a28>»
openclaw config set gateway.auth.token «<h48>»
"botToken": "«<d10>:A¦A<a33>»",
appId: cli_<h16>, appSecret: «<a32>»
ssh root@203.0.113.7, pw «<w>»
ok the new pw is «<w>», don't share it
Logged in as admin with «<w>» and it worked
creds: deploy/«<w>»
Username: ada⏎Password:⏎«<w>»
| staging | password | «<w>» |
nmcli dev wifi connect Home password «<w>»
mount -t cifs //nas/x /mnt -o username=ada,password=«<w>»,vers=3.0
ansible_become_pass: «<w>»
aws configure set aws_secret_access_key «k<b39>»
vault login «s.<a24>»
ngrok config add-authtoken «<a27>_<a21>»
psql "host=db user=app password=«<w>» sslmode=require"
mongodb+srv://app:«<w>»@cluster0.<h5>.example/shop?retryWrites=true
root:«<w>»@tcp(127.0.0.1:3306)/shop
smtp.login("ada@example.com", "«<w>»")
headers = {'Authorization': 'Bearer «<a48>»', 'Accept': 'application/json'}
PRIVATE-TOKEN: «<a20>»
Ocp-Apim-Subscription-Key: «<h32>»
https://api.example/data/2.5/weather?q=Oslo&appid=«<h32>»
https://api.weixin.qq.com/cgi-bin/token?grant_type=client_credential&appid=wx<h16>&secret=«<h32>»
账号 admin，密码 «<w>»，登录后台
root 的密码我改成 «<w>» 了
智谱的 key 是 «<h32>.<a16>»
钉钉加签 «SEC<h64>»
小红书 cookie：web_session=«<h38>»
The Gmail app password is «qwhz kbnd ¦xrtp ajcv»
The door code is «<d6>»
Your temporary password is: «<a12>»
Use «<w>» as the password for the zip
PrivateKey = «y<b42>=»
WALLET_PRIVATE_KEY=«0x<h64>»
Error: Incorrect API key provided: «<a40>». Check your account.
""")

LATER_INNOCENT = split_lines(r"""
ERROR 1045 (28000): Access denied for user 'root'@'localhost' (using password: YES)
sudo: a password is required
ada@203.0.113.7: Permission denied (publickey,password).
remote: Support for password authentication was removed on August 13, 2021.
KeyError: 'access_token'
Error: Invalid API key: 401 Unauthorized
Token usage: 12840 input, 512 output
The refresh token is single-use, so save the new one
The token is 7200s valid at most
PasswordAuthentication no
<input type="password" name="password" autocomplete="current-password">
password = models.CharField(max_length=128)
const token = await getAccessToken(scope2);
<li key={item.id}>
key: ${{ runner.os }}-pip-${{ hashFiles('requirements.txt') }}
Duplicate entry '42' for key 'users.idx_email_2'
gpg --recv-keys <h16>
Enter passphrase for key '/home/ada/.ssh/id_ed25519':
"keywords": ["auth", "token", "oauth2"]
"auth": {"mode": "token"}
credentials: 'same-origin'
fatal: could not read Password for 'https://ada@git.example': terminal prompts disabled
Upgrade to next-auth 5.0.0-beta.25
git checkout -b fix/password-reset-2fa
All 42 tests pass in 3.2s
Second pass: 1200ms, down from 4s
The secret to a fast build is ccache
Rotate the password every 90 days
The admin password is in Vault under kv/prod/db1
Forgot password: see https://help.example/reset
docker login failed, so I ran mkdir -p ~/.docker
mysql was down; cp -p my.cnf backup/
session_id: <uuid>
Model key: claude-sonnet-4-5-20250929
Feishu doc_token 参数不能为空
密码输错 5 次会锁定 30 分钟
token 消耗从 120000 降到 45000
修改密码接口 /api/v2/password 返回 500
密钥为 AES256 加密后存储
PIN 码输错三次后 SIM 卡被锁
""")
