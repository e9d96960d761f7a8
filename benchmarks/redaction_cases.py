"""Model-written texts on which the redactor was not tuned. Do not tune on them.

Fields are as in tests/support/secrets.py; ⏎ is a line break.
"""

SECRETS = r"""
LDAP_ADMIN_PASSWORD={secret}
export MISTRAL_API_KEY="{a32}"
OKTA_CLIENT_TOKEN=00{w40}
JWT_REFRESH_SECRET={h64}
ENCRYPTION_KEY={b43}=
SUPABASE_SERVICE_ROLE_KEY=eyJ{w33}.eyJ{w130}.{w43}
PUSHER_APP_SECRET={h20}
WORDPRESS_DB_PASSWORD: {secret_word}
ARM_CLIENT_SECRET="{a5}~{w34}"
FTP_PASS='{secret}'
BASIC_AUTH=admin:{secret}
DATABASE_URL="mysql2://shop:{secret}@db.internal/shop?pool=5"
export BW_SESSION="{b86}=="
CSC_KEY_PASSWORD={secret} npm run dist
sudo env TUNNEL_TOKEN={a120} cloudflared tunnel run
setx MAPS_KEY "{a39}"
set -gx DEEPL_AUTH_KEY {h32}:fx
  smtp_auth_password: '{secret}'
  bearer_token: {w44}
  rootPassword: "{secret_word}"
  secretAccessKey: {b40}
    - name: SLACK_SIGNING_SECRET⏎      value: "{h32}"
data:⏎  password: {b15}=
mqtt:⏎  user: home⏎  password: {secret}
keystore.pass={secret}
artifactory_password={a24}
[database]⏎passwd = {secret}
api-token = "{w36}"
rpcpassword={a30}
auth_pass {secret}
_password="{b22}=="
{"access_token":"{a27}","token_type":"bearer"}
{"db_password": "{secret}", "db_port": 5432}
{"webhookSecret":"{a32}"}
{"credentials":{"user":"app","passphrase":"{l6} {l7} {l5} {l6}"}}
{"headers":{"X-Auth-Key":"{h37}"}}
{\"token\":\"{h40}\"}
{"private_key":"-----BEGIN PRIVATE KEY-----\n{b64}\n{b64}\n{b33}
<apiKey>{h32}</apiKey>
<add key="SmtpPassword" value="{secret}"/>
<connection user="app" pwd="{secret}"/>
<secretToken>⏎  {a32}⏎</secretToken>
API_SECRET = "{a40}"
private val clientSecret: String = "{a32}"
const dbPass = '{secret}';
let token = "{a36}".to_string();
@password = "{secret}"
$config['db']['password'] = '{secret}';
settings.put("apiKey", "{a24}");
conn = pymysql.connect(host='db', user='root', passwd='{secret}')
new Pool({ user: 'app', password: '{secret}' })
ClientSecret: "{a40}",
axios.defaults.headers.common['Authorization'] = 'Bearer {w48}';
session.auth = ('app', '{secret}')
ftp.login('app', '{secret}')
monkeypatch.setenv("STRIPE_SECRET", "{a24}")
mailgun = Mailgun::Client.new '{h32}-{h8}-{h8}'
Host=db;Port=5432;Username=app;Password={secret};Pooling=true
cache.example.net:6380,password={b43}=,ssl=True
HostName=hub.example.net;DeviceId=d1;SharedAccessKey={b43}=
postgresql+asyncpg://app:{secret}@10.0.0.5/shop
rediss://default:{a32}@eu1.example.io:6379
sftp://app:{secret}@backup.example.com:22/
socks5://app:{a12}@127.0.0.1:1080
mongodb://root:{secret}@a:27017,b:27017/?replicaSet=rs0
https://ci:{secret}@jenkins.example.com/job/shop/build
https://api.example.com/data?city=Oslo&appid={h32}
https://example.com/unsubscribe?u=7&auth_token={w32}
https://example.com/api?user=app&password={secret}&format=json
https://storage.example.com/a?X-Goog-Signature={h128}
https://outlook.office.com/webhook/{h32}@{h32}/IncomingWebhook/{h32}
--header "Authorization: Bearer {h64}"
authorization: Token {h40}
Proxy-Authorization: Basic {b24}
X-RapidAPI-Key: {a50}
X-Shopify-Access-Token: {h32}
apikey: {a40}
cookie: ajs_id={h16}; auth_session={w50}
Set-Cookie: refresh={w64}; Max-Age=3600; SameSite=Lax
mysql -h 10.0.0.5 -uapp -p{secret} -e 'select 1'
curl -X POST -u api:{a32} https://api.example.com/v3
wget --user=app --password='{secret}' https://example.com/a
sshpass -p '{secret}' scp a.txt db:
docker login registry.example.com --username ci --password {a24}
redis-cli -u redis://default:{secret}@cache ping
ldapmodify -D cn=admin -w {secret} -f a.ldif
jarsigner -keypass {secret} app.apk release
ngrok config add-authtoken {a27}_{a21}
doctl auth init --access-token {h64}
terraform apply -var 'db_password={secret}'
rabbitmqctl add_user shop {secret}
ALTER USER 'root'@'localhost' IDENTIFIED BY '{secret}';
create role shop login password '{secret}';
The admin password is {secret}
use password {secret} for the test account
my token is {w40} can you check why it fails
Username: app⏎Password: {secret_word}
API secret: {a32}
they reset my password to "{secret}" yesterday
管理员密码: {secret}
ghu_{a36}
sk-svcacct-{w80}
sk_live_{d24}
xoxb-1111111111-2222222222-{l24}
AKIA{u16}
glpat-{l20}
ya29.a0{w150}
dop_v1_{h64}
shpss_{h32}
gsk_{a52}
-----BEGIN RSA PRIVATE KEY-----⏎{b64}⏎{b64}⏎[output truncated]
   101→-----BEGIN OPENSSH PRIVATE KEY-----⏎   102→{b70}⏎   103→{b22}==⏎   104→-----END OPENSSH PRIVATE KEY-----
note: <private>{secret}⏎and {secret_word}
"""

# Missed when first tried. The rules now know them, so they still count as missed.
SINCE_MENDED = r"""
[{"Name":"/shop/db/password","Value":"{secret}"}]
security unlock-keychain -p {secret} build.keychain
"""

ORDINARY = r"""
const isValid = password.length >= 8;
user.password = hash_password(form.password.data)
password: { type: String, required: true },
token, err := auth.NewToken(ctx, userID)
apiKey: import.meta.env.VITE_API_KEY,
def verify(token: str, secret: bytes) -> bool:
password=self.password,
private readonly secret: Buffer;
"apiKey": "",
AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
DB_PASSWORD=<password>
api_key = "YOUR_API_KEY"
password_file: /run/secrets/db_password
token_limit = 200_000
refresh_token_ttl: 30d
--token $CI_JOB_TOKEN
usage: login [--user USER] [--password PASSWORD]
FATAL: password authentication failed for user "shop"
Enter passphrase for key '/home/user/.ssh/id_rsa':
The token is refreshed every 15 minutes.
Passwords are hashed with argon2id before they are stored.
Why does the password reset email never arrive?
test_login_with_wrong_password PASSED [ 42%]
index {h7}..{h7} 100644
"trace_id": "{h32}"
x-amzn-RequestId: {h8}-{h4}-{h4}-{h4}-{h12}
"id": "chatcmpl-{a29}"
Digest: sha256:{h64}
https://github.com/app/shop/commit/{h40}
redis://localhost:6379/0
docker compose -p shop2 up -d
PRIMARY KEY (id), KEY idx_user (user_id)
keys = list(config.keys())
session = requests.Session()
setPassword(event.target.value)
"""
