"""Secrets as they turn up in coding sessions, model-written.

A field such as {secret} or {h32} is filled at run time, and {again} repeats the first.
Rules were built on TEXTS and SESSIONS. Build none on UNSEEN.
"""

from typing import Any

Call = tuple[str, dict[str, Any], str]

# Each is the output of a command that says nothing of it.
TEXTS = [
    "DB_HOST=10.0.3.4\nDB_USER=shop\nDB_PASS={secret}\nDB_NAME=shop",
    "MAIL_MAILER=smtp\nMAIL_USERNAME=orders\nMAIL_PASSWORD='{secret}'",
    "APP_ENV=production\nAPP_KEY=base64:{b43}=\nAPP_DEBUG=false",
    "spring.datasource.username=billing\nspring.datasource.password={secret}",
    "production:\n  adapter: postgresql\n  username: rails\n  password: {secret_word}",
    "[client]\nuser = backup\npassword = {secret}\nhost = db1",
    '[registries.internal]\nindex = "sparse+https://crates.acme.dev/"\ntoken = "{a40}"',
    "<server>\n  <id>nexus</id>\n  <username>ci</username>\n  <password>{secret}</password>\n</server>",
    '<add name="Main" connectionString="Server=sql1;Database=Erp;User Id=sa;Password={secret};" />',
    "define( 'DB_PASSWORD', '{secret}' );",
    "define( 'NONCE_SALT', '{b64}' );",
    "//npm.acme.dev/:_authToken={a36}",
    "machine git.acme.dev\n  login deploy\n  password {secret}",
    "db.acme.dev:5432:orders:reporter:{secret}",
    'requirepass {secret}\nmaxmemory 2gb\nsave ""',
    "[Interface]\nAddress = 10.8.0.2/24\nPrivateKey = {b43}=",
    'network={\n  ssid="Office"\n  psk="{secret}"\n}',
    '{"auths": {"registry.acme.dev": {"auth": "{b40}"}}}',
    "users:\n- name: admin\n  user:\n    client-key-data: {b120}",
    'signingConfigs {\n  release {\n    keyAlias "upload"\n    storePassword "{secret}"\n  }\n}',
    'resource "aws_db_instance" "main" {\n  username = "app"\n  password = "{secret}"\n}',
    '[Service]\nEnvironment="GRAFANA_ADMIN_PW={secret}"\nExecStart=/usr/bin/grafana',
    "FROM node:22\nENV SESSION_SECRET {h48}\nCMD npm start",
    "services:\n  mq:\n    environment:\n      - RABBITMQ_DEFAULT_PASS={secret_word}",
    'config :shop, ShopWeb.Endpoint,\n  secret_key_base: "{b64}"',
    'const client = algoliasearch("LATENCY01", "{h32}");',
    'conn = psycopg2.connect(host="db", user="etl", password="{secret}")',
    'Connection c = DriverManager.getConnection(url, "scott", "{secret}");',
    'requests.get(url, auth=("reports", "{secret}"))',
    'smtp.login("alerts@acme.dev", "{l16}")',
    'var jwtKey = []byte("{a32}")',
    'static API_TOKEN: &str = "{w40}";',
    'req.SetBasicAuth("metrics", "{secret}")',
    'db, err := sql.Open("mysql", "shop:{secret}@tcp(db:3306)/shop")',
    '$pw = ConvertTo-SecureString "{secret}" -AsPlainText -Force',
    "$env:AZURE_CLIENT_SECRET = '{a3}8Q~{w34}'",
    "set -gx OPENWEATHER_KEY {h32}",
    "mysqldump -h db1 -u root -p{secret} shop > shop.sql",
    "sshpass -p '{secret}' ssh pi@192.168.1.40",
    "curl -u admin:{secret} http://localhost:9200/_cat/indices",
    "curl -H 'X-Auth-Key: {h37}' https://api.cloudflare.com/client/v4/zones",
    "redis-cli -h cache -a {secret} ping",
    "echo '{secret}' | docker login -u ci --password-stdin registry.acme.dev",
    "sqlcmd -S localhost -U sa -P '{secret}' -Q 'select 1'",
    "keytool -list -keystore release.jks -storepass {secret}",
    "openssl pkcs12 -export -in c.pem -out c.p12 -passout pass:{secret}",
    "gh secret set DEPLOY_KEY --body {a40}",
    "aws ssm put-parameter --name /prod/db/password --type SecureString --value '{secret}'",
    "echo 'deploy:{secret}' | sudo chpasswd",
    "ldapsearch -x -D cn=admin,dc=acme,dc=dev -w {secret} -b dc=acme,dc=dev",
    "sqlplus hr/{secret}@//ora1:1521/XEPDB1",
    "rabbitmqctl add_user worker {secret}",
    "CREATE ROLE metabase WITH LOGIN ENCRYPTED PASSWORD '{secret}';",
    "ALTER USER 'wp'@'%' IDENTIFIED WITH mysql_native_password BY '{secret}';",
    "MongoServerError: bad auth, uri mongodb+srv://app:{secret}@c0.ab1cd.mongodb.net/app",
    '10.0.0.7 - - [03/Mar/2026:10:01:22] "GET /v2/geocode?q=Oslo&appid={h32} HTTP/1.1" 200',
    "> GET /me HTTP/2\n> authorization: Token {h40}\n> accept: */*",
    "< HTTP/1.1 302 Found\n< Set-Cookie: sessionid={l32}; HttpOnly; Path=/",
    "2026-03-03 INFO  Using generated security password: {h8}-{h4}-{h4}-{h4}-{h12}",
    "[Note] A temporary password is generated for root@localhost: {secret}",
    "To access the server, open http://127.0.0.1:8888/lab?token={h48}",
    "Unseal Key 1: {b44}\nUnseal Key 2: {b44}",
    "DEBUG body=grant_type=password&username=kim&password={secret}&scope=read",
    "https://acme.blob.core.windows.net/dumps/a.gz?sv=2024-11-04&sp=r&sig={a43}%3D",
    "posting to https://hooks.slack.com/services/T{u9}/B{u10}/{a24}",
    "the staging login is admin / {secret}, can you check why the dashboard is empty",
    "ok I rotated it, new password is {secret}",
    "use this key for the maps api: {a39}",
    "sudo pw is {secret} if you need it",
    "here's the token {h40} - put it in the env file",
    "log in as qa@acme.dev with password {secret} and open the billing page",
    "Das Passwort für die Datenbank lautet {secret}",
    "数据库密码是{secret}，帮我连一下",
    "la contraseña del servidor es {secret}",
    "- **User:** `ops`\n- **Password:** `{secret}`",
]


def run(command: str, output: str = "") -> Call:
    return "Bash", {"command": command}, output


def read(path: str, text: str) -> Call:
    return "Read", {"file_path": path}, text


def call(tool: str, output: str = "ok", **arguments: Any) -> Call:
    return tool, arguments, output


# A step is a call, or a text: the user's if it is the first step, and else the model's.
# fmt: off
SESSIONS: list[list[Call | str]] = [
    # The command is its output's context.
    [run("printenv PGPASSWORD", "{secret}")],
    [run('echo "$SENDGRID_KEY"', "{a48}")],
    [run("docker compose exec api printenv JWT_SECRET", "{h64}\n")],
    [run("ssh web1 'echo ${REDIS_PASSWORD}'", "{secret_word}")],
    [run("heroku config:get SECRET_KEY_BASE -a shop", "{h64}")],
    [run("gcloud secrets versions access latest --secret=billing-db", "{secret}")],
    [run("op read op://Work/Postgres/password", "{secret}")],
    [run("pass show work/vpn", "{secret}\nuser: kim")],
    [run("vault kv get -field=password kv/shop/db", "{secret}")],
    [run("security find-generic-password -s jira -w", "{a24}")],
    [run("az keyvault secret show --vault-name v -n sql --query value -o tsv", "{secret}")],
    [run("aws ecr get-login-password --region eu-west-1", "{b200}")],
    [run("cat /run/secrets/db_password", "{secret}\n")],
    [run("jq -r .client_secret credentials.json", "{w35}")],
    [run("grep ^SMTP_PASS .env | cut -d= -f2", "{secret}")],
    [run("terraform output -raw rds_password", "{secret}")],
    [run("python -c \"import os; print(os.environ['API_TOKEN'])\"", "{a40}")],
    [run("docker exec ci cat /var/jenkins_home/secrets/initialAdminPassword", "{h32}")],
    [run("redis-cli config get requirepass", '1) "requirepass"\n2) "{secret}"')],
    [run("echo $DB_USER $DB_PASSWORD", "shop {secret}")],
    [read("/srv/shop/config/master.key", "{h32}")],
    [read("/srv/ops/.vault_pass", "     1\t{secret}\n")],
    # A name and its value in sibling fields.
    [run("aws ecs describe-task-definition --task-definition api", '"environment": [\n  {\n    "name": "DB_PASSWORD",\n    "value": "{secret}"\n  }\n]')],
    [run("aws ssm get-parameter --name /shop/stripe --with-decryption", '{\n "Parameter": {\n  "Name": "/shop/stripe",\n  "Type": "SecureString",\n  "Value": "{a32}"\n }\n}')],
    [run("az storage account keys list -n acme", '[\n {\n  "keyName": "key1",\n  "permissions": "FULL",\n  "value": "{b86}=="\n }\n]')],
    [read("/srv/app/Web.config", '<appSettings>\n  <add key="SmtpPassword" value="{secret}" />\n</appSettings>')],
    [read("/srv/app/core-site.xml", "<property>\n  <name>fs.s3a.secret.key</name>\n  <value>{b40}</value>\n</property>")],
    [read("/srv/app/dev.postman_environment.json", '{"key": "apiToken", "type": "default", "value": "{a30}", "enabled": true}')],
    [read("/srv/app/Keys.plist", "<dict>\n\t<key>ClientSecret</key>\n\t<string>{a32}</string>\n</dict>")],
    [read("/srv/app/params.json", '[{"ParameterKey": "MasterUserPassword", "ParameterValue": "{secret}"}]')],
    [read("/srv/app/variables.tf", 'variable "admin_password" {\n  type    = string\n  default = "{secret}"\n}')],
    [call("mcp__vercel__create_env", project="shop", key="AUTH_SECRET", value="{b43}")],
    [call("mcp__http__request", url="https://api.acme.dev", headers=[{"name": "X-Api-Key", "value": "{a28}"}])],
    [run("terraform output -json", '{\n "db_password": {\n  "sensitive": true,\n  "type": "string",\n  "value": "{secret}"\n }\n}')],
    # Tables.
    [run("psql -c 'select name, api_key from tenants'", "  name  |             api_key\n--------+----------------------------------\n acme   | {h32}\n globex | {h32}\n(2 rows)")],
    [run("mysql -e 'select * from ftp_users'", "+----+-------+----------+\n| id | login | passwd   |\n+----+-------+----------+\n|  1 | kim   | {secret} |\n+----+-------+----------+")],
    [read("/srv/app/accounts.csv", "email,password,role\nkim@acme.dev,{secret},admin\nlee@acme.dev,{secret},viewer")],
    [read("/srv/app/NOTES.md", "| Service | User | Password |\n|---|---|---|\n| Grafana | admin | `{secret}` |")],
    [run("vault kv get kv/shop", "====== Data ======\nKey         Value\n---         -----\npassword    {secret}\nusername    shop")],
    [run("railway variables", "║ PGHOST      │ db.internal ║\n║ PGPASSWORD  │ {a32} ║")],
    [run("sqlite3 -header app.db 'select * from settings'", "key|value\ntheme|dark\nwebhook_secret|{a32}")],
    [run("psql -x -c 'select * from integrations'", "-[ RECORD 1 ]-+------\nprovider      | xero\nrefresh_token | {w43}")],
    [run("influx auth list", "ID\tDescription\tToken\tUser Name\n0a1b\tadmin's\t{w86}==\tadmin")],
    [run("k3s token list", "TOKEN                     TTL   USAGES\n{l6}.{l16}   23h   authentication")],
    [run("psql -f seed.sql -e", "INSERT INTO accounts (login, password, active) VALUES ('kim', '{secret}', true);")],
    # Kubernetes.
    [run("kubectl get secret shop -o yaml", "apiVersion: v1\ndata:\n  dsn: {b60}\n  url: {b28}\nkind: Secret\nmetadata:\n  name: shop")],
    [run("kubectl get secret mail -o json", '{\n  "apiVersion": "v1",\n  "data": {\n    "relay": "{b24}"\n  },\n  "kind": "Secret"\n}')],
    [run("kubectl -n argocd get secret argocd-initial-admin-secret -o jsonpath='{.data.password}' | base64 -d", "{a16}")],
    [run("kubectl get secret shop -o jsonpath='{.data}'", '{"dsn":"{b48}","signing":"{b32}"}')],
    [call("Write", file_path="/srv/k8s/s.yaml", content="kind: Secret\nmetadata:\n  name: mq\nstringData:\n  erlang-cookie: {u20}\n")],
    [run("kubectl create secret generic mail --from-literal=relay={secret}", "secret/mail created")],
    [run("kubectl get deploy api -o yaml", "        env:\n        - name: LOG_LEVEL\n          value: info\n        - name: MINIO_ROOT_PASSWORD\n          value: {secret}")],
    [run("helm install db bitnami/postgresql --set auth.postgresPassword={secret},auth.database=shop")],
    # A label above its value.
    ["from the dashboard:\n\nClient ID\nshop-web\nClient secret\n{a40}\n\nwire it up"],
    [run("./bin/create-admin", "Created admin.\nYour new password is:\n\n    {secret}\n\nKeep it safe.")],
    [run("./manage tokens create ci", "API token (shown only once):\n{a40}")],
    [run("docker logs ci", "Please use the following password to proceed to installation:\n\n{h32}\n")],
    ["set up the webhook", "Done. The signing secret is:\n\n```\n{h48}\n```"],
    [read("/srv/app/handover.txt", "     1\tRouter\n     2\tPassword:\n     3\t{secret}\n")],
    # Browser tools.
    [call("mcp__playwright__browser_type", element="Password textbox", ref="e14", text="{secret}")],
    [call("mcp__playwright__browser_fill_form", fields=[{"name": "Email", "type": "textbox", "ref": "e3", "value": "qa@acme.dev"}, {"name": "Password", "type": "textbox", "ref": "e5", "value": "{secret_word}"}])],
    [call("mcp__puppeteer__puppeteer_fill", selector="input[type=password]", value="{secret}")],
    [call("mcp__chrome-devtools__take_snapshot", 'uid=2_4 textbox "Email"\nuid=2_6 textbox "Password"\nuid=2_7 button "Sign in"'), call("mcp__chrome-devtools__fill", uid="2_6", value="{secret}")],
    [call("mcp__playwright__browser_run_code", code="await page.getByLabel('Password').fill('{secret}');")],
    [run("agent-browser fill '#password' '{secret}'", "Done")],
    [call("mcp__playwright__browser_snapshot", '- textbox "Username" [ref=e4]: kim\n- textbox "Password" [active] [ref=e6]: {secret}')],
    # A value that its session has elsewhere too.
    [run("cat .env", "DB_PASSWORD={secret}"), run("sed -i 's/{again}/changeme/' .env")],
    [run("grep -rn '{secret}' .", "(no output)"), run("cat deploy/prod.env", "ADMIN_PASSWORD={again}")],
    ["does {a24} still work?", run("curl -H 'Authorization: Bearer {again}' localhost:8080/me", "200")],
    [run("openssl rand -hex 24", "{h48}"), call("Edit", file_path="/srv/app/.env", old_string="SESSION_SECRET=", new_string="SESSION_SECRET={again}")],
    [run("printenv SMTP_PASSWORD", "{secret}"), "It is set to `{again}`, which the relay refuses."],
    [read("/srv/app/db.yml", "url: postgres://shop:{secret}@db/shop"), run("./probe db shop '{again}'", "connected")],
    [call("mcp__playwright__browser_type", "await page.locator('#p').fill('{again}');", element="password field", ref="e9", text="{secret}")],
    ["the wifi password is {secret}", run("./flash --net Office '{again}'", "joined Office with {again}")],
    [run("git log -S{a28} --oneline", "4f1c2ab Add the client"), run("git show 4f1c2ab", '+    apiKey: "{again}",')],
    # Of all kinds.
    [read("/srv/app/.env.local", "NEXTAUTH_URL=http://localhost:3000\nNEXTAUTH_SECRET={b43}=")],
    [read("/srv/app/grafana.ini", "[security]\nadmin_user = admin\nadmin_password = {secret}")],
    [read("/srv/app/gradle.properties", "ossrhUsername=acme\nossrhPassword={secret}")],
    [read("/srv/app/appsettings.json", '{"Jwt": {"Issuer": "shop", "Key": "{a40}"}}')],
    [read("/srv/app/hosts.ini", "web1 ansible_user=ops ansible_become_pass={secret}")],
    [read("/srv/app/.pypirc", "[internal]\nusername: ci\npassword: {secret}")],
    [read("/srv/app/rclone.conf", "[b2]\ntype = b2\naccount = 0031\nkey = {a31}")],
    [read("/srv/app/auth.json", '{"http-basic": {"repo.acme.dev": {"username": "ci", "password": "{h32}"}}}')],
    [read("/srv/app/Caddyfile", "tls {\n  dns cloudflare {w40}\n}")],
    [read("/srv/app/main.swift", 'let apiKey = "{h32}"')],
    [read("/srv/app/db.R", 'con <- dbConnect(Postgres(), user = "kim", password = "{secret}")')],
    [read("/srv/app/wifi.ino", 'const char* ssid = "Home";\nconst char* password = "{secret}";')],
    [read("/srv/app/mail.pl", "my $smtp_pass = '{secret}';")],
    [read("/srv/app/users.acl", "user worker on >{secret} ~jobs:* +@all")],
    [read("/srv/app/init.js", 'db.createUser({ user: "app", pwd: "{secret}", roles: [] })')],
    [read("/srv/app/ci.yml", "variables:\n  SONAR_TOKEN: {h40}")],
    [run("docker run -e POSTGRES_PASSWORD={secret_word} -p 5432:5432 postgres")],
    [run("mount -t cifs //nas/share /mnt -o username=kim,password={secret},vers=3")],
    [run("gpg --batch --passphrase '{secret}' -d dump.gpg")],
    [run("git remote -v", "origin\thttps://kim:{a20}@bitbucket.org/acme/shop.git (fetch)")],
    [run("http POST :8000/login email=kim@acme.dev password='{secret}'")],
    [run("fly secrets set RESEND_KEY={a32} -a shop")],
    [run("kubeadm join 10.0.0.1:6443 --token {l6}.{d4}{l12}")],
    [run("wp user update admin --user_pass='{secret}'")],
    [run("ps aux", "app 812 java -Djavax.net.ssl.keyStorePassword={secret} -jar shop.jar")],
    [run("npm start", "config loaded { port: 3000, cookieSecret: '{a24}' }")],
    [run("docker logs es", "Password for the elastic user (reset with `bin/reset`):\n  {a20}")],
    [run("pytest", "E  OperationalError: connect('host=db user=app password={secret}') failed")],
    ["creds for the test box: deploy:{secret}"],
    ["the db password got changed to {secret} last night, update the config"],
    ["my deepl key is {h8}-{h4}-{h4}-{h4}-{h12}:fx, add translation"],
    ["пароль от сервера {secret}, зайди и посмотри логи"],
    [run("docker inspect db -f '{{.Config.Env}}'", "[PATH=/bin MYSQL_ROOT_PASSWORD={secret} TZ=UTC]")],
    [run("echo -n $WEBHOOK_SECRET", "{h40}")],
    [run("source .env && printenv MEILI_MASTER_KEY", "{a24}")],
    [run("aws secretsmanager get-secret-value --secret-id db --query SecretString --output text", "{secret}")],
    [run("yq .database.password config/prod.yml", "{secret}")],
    [run("doppler secrets get MAILGUN --plain", "{h32}")],
    [run("wp config get DB_PASSWORD", "{secret}")],
    [run("docker swarm join-token -q worker", "SWMTKN-1-{l50}-{l25}")],
    [run("az webapp config appsettings list -n shop", '[{"name": "SMTP_PASSWORD", "slotSetting": false, "value": "{secret}"}]')],
    [run("glab api projects/4/variables", '[{"variable_type":"env_var","key":"DEPLOY_TOKEN","value":"{a20}","masked":true}]')],
    [call("mcp__netlify__set_env", envVarKey="DB_PASSWORD", envVarValue="{secret}")],
    [read("/srv/app/context.xml", '<Environment name="mail/password" type="java.lang.String" value="{secret}"/>')],
    [run("mysql -B -e 'select user, password from mailboxes'", "user\tpassword\nkim\t{secret}\nlee\t{secret}")],
    [read("/srv/app/ci_accessKeys.csv", "Access key ID,Secret access key\nAKIA{u16},{b40}")],
    [run("supabase projects api-keys", "   NAME         | KEY VALUE\n  --------------|----------\n   service_role | {h48}")],
    [call("mcp__postgres__query", '[{"id": 1, "client_id": "web", "client_secret": "{a32}"}]', sql="select * from oauth_clients")],
    [run("kubectl get secret pg -o go-template='{{.data.uri | base64decode}}'", "postgres://app:{a24}@pg/app")],
    [run("helm template shop .", "---\napiVersion: v1\nkind: Secret\ntype: Opaque\ndata:\n  license: \"{b32}\"\n---\nkind: Service")],
    [run("kubectl patch secret db -p '{\"stringData\":{\"password\":\"{secret}\"}}'", "secret/db patched")],
    [run("kubectl describe pod api", "    Environment:\n      PORT:         80\n      DB_PASSWORD:  {secret}")],
    ["copied from the panel\nHostname\nftp.acme.dev\nFTP password\n{secret}\nPort\n21"],
    [run("./install.sh", "=== Root token ===\n{a24}\n==================")],
    [call("mcp__playwright__browser_type", element="Confirm new password", ref="e31", text="{secret}", submit=True)],
    [call("mcp__browser__fill", selector="#login-form input[name='passwd']", value="{secret_word}")],
    [call("mcp__claude-in-chrome__computer", action="type", text="{secret}", tabId=4)],
    [run("cat config/prod.exs", 'password: "{secret}",'), call("Grep", "config/prod.exs", pattern="{again}")],
    [run("./rotate {a20}", "rotated"), run("tail -1 .env", "CRON_SECRET={again}")],
    [run("mysql -uapp -p'{secret}' -e 'select 1'", "denied"), "The server refuses {again} for app."],
    [read("/srv/app/.dev.vars", "TURNSTILE_SECRET={a35}\nENVIRONMENT=dev")],
    [read("/srv/app/values.yaml", "grafana:\n  adminUser: ops\n  adminPassword: {secret}")],
    [read("/srv/app/odoo.conf", "[options]\nadmin_passwd = {secret}\ndb_port = 5432")],
    [read("/srv/app/settings.php", "  'username' => 'drupal',\n  'password' => '{secret}',")],
    [read("/srv/app/terraform.tfvars", 'hcloud_token = "{a64}"')],
    [read("/srv/app/.s3cfg", "[default]\nsecret_key = {b40}")],
    [read("/srv/app/userlist.txt", '"pgbouncer" "md5{h32}"')],
    [read("/srv/app/.msmtprc", "account work\nuser kim\npassword {secret}")],
    [read("/srv/app/turnserver.conf", "realm=acme.dev\nstatic-auth-secret={h32}")],
    [read("/srv/app/config.lua", 'M.api_token = "{a28}"')],
    [read("/srv/app/api.dart", "static const String clientSecret = '{a32}';")],
    [read("/srv/app/strings.xml", '<string name="weather_api_key">{h32}</string>')],
    [read("/srv/app/Makefile", "DB_PASSWORD ?= {secret}")],
    [read("/srv/app/deploy.bat", "set SQL_PASSWORD={secret}")],
    [read("/srv/app/api.http", "GET /orders\nX-Api-Token: {h32}")],
    [run("vault kv put kv/shop db_pass={secret}")],
    [run("unzip -P {secret} backup.zip")],
    [run("az login --service-principal -u app -p {w34} --tenant acme")],
    [run("pg_dump 'postgresql://app:{secret}@db:5432/shop' -f a.sql")],
    [run("curl -d '{\"username\":\"kim\",\"password\":\"{secret}\"}' localhost/login")],
    [run("gitlab-runner register --registration-token {a20}")],
    [run("htpasswd -nbB admin '{secret}'")],
    [run("journalctl -u app", "app[81]: starting with SMTP_PASSWORD={secret} PORT=80")],
    [run("make seed", "Created user admin@acme.dev with password: {secret}")],
    [run("python debug.py", "Settings(debug=True, secret_key='{a32}', port=80)")],
    ["ssh in as root, the password's {secret}"],
    ["staging login: kim@acme.dev / {secret}"],
    ["I made a new API key, {h32}, swap it in"],
    ["le mot de passe de la base est {secret}"],
    ["try again with {secret}, that's the right password"],
    [run("printenv | grep -i token", "CI_JOB_TOKEN={a20}")],
    [run("echo \"$ADMIN_PW\"", "{secret}")],
    [run("docker compose exec db cat /run/secrets/root_pw", "{secret}")],
    [run("bw get password github", "{secret}")],
    [run("php -r 'echo getenv(\"APP_SECRET\");'", "{h32}")],
    [run("netlify env:get STRIPE_SIGNING_SECRET", "{a32}")],
    [run("cat .secrets/jwt", "{h64}")],
    [run("gcloud run services describe api --format json", '"env": [{"name": "SESSION_SECRET", "value": "{h32}"}]')],
    [call("mcp__github__create_secret", repo="shop", secret_name="NPM_TOKEN", secret_value="{a36}")],
    [read("/srv/app/log.har", '"params": [{"name": "password", "value": "{secret}"}]')],
    [read("/srv/app/run.xml", '<env name="API_SECRET" value="{a24}" />')],
    [run("sqlite3 -column -header a.db 'select * from keys'", "id  owner  token\n--  -----  -----\n1   kim    {h32}")],
    [read("/srv/app/export.csv", '"name","url","username","password"\n"mail","https://m.acme.dev","kim","{secret}"')],
    [run("heroku config", "=== shop Config Vars\nLANG:           en_US\nSECRET_TOKEN:   {h64}")],
    [read("/srv/app/secret.yaml", "     1\tkind: Secret\n     2\tdata:\n     3\t  .dockerconfigjson: {b80}")],
    [run("kubectl get secret mq -o jsonpath='{.data.cookie}'", "{b28}")],
    [run("./setup", "Generated admin password\n  {secret}\nDone.")],
    ["Webhook secret:\n{h32}\nplease verify the signatures"],
    [call("mcp__playwright__browser_fill_form", fields=[{"name": "API key", "type": "textbox", "ref": "e2", "value": "{h32}"}])],
    [run("cat .env", "REDIS_PASSWORD={a16}"), run("docker exec cache ./check {again}", "PONG")],
]

UNSEEN: list[list[Call | str]] = [
    # What people type.
    ["staging is at 10.0.4.12, log in as deploy with {secret} and restart nginx"],
    ["Here's my Mapbox token: pk.eyJ1Ijoi{a40}.{w22} - put it in the env file"],
    ["I rotated it, the new db password is '{secret}'. Update the compose file"],
    ["use {h32} as the OpenWeather key for now"],
    ["test account: qa@shop.test / {secret}\nthe checkout button does nothing"],
    ["数据库密码改成了 {secret}，帮我更新一下配置"],
    ["Das Passwort für den SFTP-Zugang lautet {secret}, bitte im Skript eintragen"],
    ["why does this 401?\ncurl -H 'X-Auth-Email: a@b.co' -H 'X-Auth-Key: {h37}' $URL"],
    ["sudo pw is {secret} if you need it"],
    ["The webhook signing secret from the dashboard is whsec_{a32}"],
    ["client id 4821, client secret {w40}, tenant acme. Wire up the OAuth flow"],
    ["my keystore passphrase: {secret_word}\nalias: upload\nsign the release build"],
    [
        "Seed an admin",
        run("python manage.py seed_admin", "ok"),
        "Created the user `admin` with the password `{secret}`. Change it soon.",
    ],
    [
        "Set up the test box",
        run("./provision.sh", "done"),
        "You can now sign in:\n\n- **User:** grafana\n- **Password:** {secret}",
    ],
    # Commands.
    [run("PGPASSWORD={secret} pg_dump -h db.internal -U app shop > shop.sql")],
    [run("mongosh 'mongodb+srv://app:{a18}@cluster0.ab1cd.mongodb.net/shop'")],
    [run("docker run -d -e MINIO_ROOT_USER=admin -e MINIO_ROOT_PASSWORD={secret} minio")],
    [run("echo '{a36}' | docker login registry.acme.dev -u ci --password-stdin")],
    [run("gh secret set DEPLOY_HOOK --body '{a40}'", "Set Actions secret")],
    [run("kubectl create secret generic smtp --from-literal=login={secret}")],
    [run("aws configure set aws_secret_access_key {b40} --profile prod")],
    [run("sqlcmd -S localhost -U sa -P '{secret}' -Q 'select 1'", "1")],
    [run("keytool -list -keystore release.jks -storepass {secret}")],
    [run("openssl pkcs12 -in cert.p12 -nodes -passin pass:{secret}")],
    [run("curl -u 'api:{h32}-{h8}-{h8}' https://api.mailgun.net/v3/domains")],
    [run("psql -c \"CREATE ROLE report LOGIN ENCRYPTED PASSWORD '{secret}'\"")],
    [run("echo 'deploy:{secret}' | sudo chpasswd")],
    [run("ldapsearch -x -D cn=admin,dc=acme,dc=io -w {secret} -b dc=acme,dc=io")],
    [run("npx wrangler secret put SESSION_SIGNING <<< '{h64}'", "Success!")],
    [run("git remote set-url origin https://oauth2:glpat-{w20}@gitlab.com/a/b.git")],
    [run("vault login hvs.{a90}", "Success! You are now authenticated.")],
    [run("ngrok config add-authtoken {a27}_{a21}", "Authtoken saved")],
    [run("rabbitmqctl add_user worker {secret}", 'Adding user "worker" ...')],
    [run("curl 'https://api.telegram.org/bot7712345678:AA{w33}/getUpdates'")],
    [run("http POST :8000/login username=anna password='{secret}'", "200 OK")],
    [run("$env:AZURE_CLIENT_SECRET = '{a3}8Q~{w34}'; az login --service-principal")],
    [run("sonar-scanner -Dsonar.projectKey=shop -Dsonar.login={h40}")],
    [run("helm upgrade db bitnami/mysql --set auth.rootPassword={secret},image.tag=8")],
    # What commands print.
    [run("openssl rand -hex 32", "{h64}"), run("heroku config:set SIGNER={again}")],
    [run("gcloud auth print-access-token", "ya29.{w120}")],
    [
        run(
            "aws iam create-access-key --user-name ci --output text",
            "ACCESSKEY\tAKIA{u16}\t2026-03-01T10:00:00Z\t{b40}\tActive\tci",
        )
    ],
    [run("heroku config -a shop", "=== shop Config Vars\nSECRET_KEY_BASE:  {h64}")],
    [
        run(
            "supabase status",
            "  API URL: http://127.0.0.1:54321\n  JWT secret: {a40}\n"
            "  S3 Secret Key: {h64}",
        )
    ],
    [
        run(
            "docker logs jenkins",
            "Please use the following password to proceed to installation:\n\n{h32}\n\n"
            "This may also be found at: /var/jenkins_home/secrets/initialAdminPassword",
        )
    ],
    [run("docker logs mysql", "[Note] [Entrypoint]: GENERATED ROOT PASSWORD: {b32}")],
    [run("jupyter server list", "http://localhost:8888/?token={h48} :: /home/a/nb")],
    [run("terraform output -json", '{"db": {"sensitive": true, "value": "{a24}"}}')],
    [run("ps aux | grep redis", "app 912 0.1 redis-server *:6379 --requirepass {a20}")],
    [run("cat config/master.key", "{h32}")],
    [run("cat ~/.pgpass", "db.acme.io:5432:shop:app:{secret}")],
    [run("cat ~/.netrc", "machine api.heroku.com\n  login a@b.co\n  password {h36}")],
    [
        run(
            "curl -i -X POST localhost:3000/session -d @login.json",
            "HTTP/1.1 200 OK\nset-cookie: connect.sid=s%3A{w32}.{a43}; Path=/; HttpOnly",
        )
    ],
    [
        run(
            "psql -c 'select name, api_key from tenants'",
            " name |             api_key\n------+----------\n acme | {h32}\n(1 row)",
        )
    ],
    [
        run(
            "docker inspect api --format '{{json .Config.Env}}'",
            '["NODE_ENV=production","COOKIE_SIGNING_KEY={a32}","PORT=3000"]',
        )
    ],
    [
        run(
            "python sync.py",
            "Traceback (most recent call last):\n  File \"sync.py\", line 9\n"
            "redis.exceptions.ConnectionError: cannot reach rediss://:{a32}@cache:6380",
        )
    ],
    [run("php artisan key:generate --show", "base64:{b43}=")],
    [
        run(
            "kubeadm token create --print-join-command",
            "kubeadm join 10.0.0.4:6443 --token {l6}.{l16}",
        )
    ],
    [run("wg showconf wg0", "[Interface]\nListenPort = 51820\nPrivateKey = {b43}=")],
    [
        run(
            "npm test",
            "  - Expected\n  + Received\n  Object {\n  -   \"refreshToken\": \"x\",\n"
            '  +   "refreshToken": "1//0{w60}",\n  }',
        )
    ],
    [run("git diff", "-SMTP_PASS={secret}\n+SMTP_PASS=${SMTP_PASS}\n SMTP_PORT=587")],
    [run("grep -rn algolia src", "src/s.js:4:const c = algoliasearch('SHOP', '{h32}')")],
    [
        run(
            "bin/elasticsearch-reset-password -u elastic -b",
            "Password for the [elastic] user successfully reset.\nNew value: {w20}",
        )
    ],
    # Files.
    [read(".env", "APP_NAME=shop\nTWILIO_AUTH={h32}\nDEBUG=false")],
    [read(".env.local", "SENTRY_DSN=https://{h32}@o4501.ingest.sentry.io/4502")],
    [read(".npmrc", "//npm.pkg.acme.dev/:_authToken={h8}-{h4}-{h4}-{h4}-{h12}")],
    [
        read(
            "appsettings.json",
            '{"ConnectionStrings": {"Main": "Server=db;User Id=sa;Pwd={secret};"}}',
        )
    ],
    [read("settings.xml", "<server><id>nexus</id><password>{secret}</password></server>")],
    [read("Web.config", '<add key="PaymentSecret" value="{a28}" />')],
    [read("wp-config.php", "define( 'DB_PASSWORD', '{secret}' );")],
    [read("application.properties", "spring.mail.password={l16}\nspring.mail.port=587")],
    [read("gradle.properties", "signing.keyId=24875D73\nossrhPassword={secret}")],
    [
        read(
            "compose.yml",
            "services:\n  graph:\n    environment:\n      - NEO4J_AUTH=neo4j/{secret}",
        )
    ],
    [
        read(
            "deploy.yaml",
            'env:\n  - name: BROKER_PASSWORD\n    value: "{secret}"\n  - name: PORT',
        )
    ],
    [read("hosts.ini", "[web]\nweb1 ansible_user=root ansible_become_pass={secret}")],
    [
        read(
            "variables.tf",
            'variable "db_password" {\n  type    = string\n  default = "{secret}"\n}',
        )
    ],
    [read("config.json", '{"auths": {"ghcr.io": {"auth": "{b56}"}}}')],
    [read("kubeconfig", "users:\n- name: admin\n  user:\n    client-key-data: LS0t{b200}")],
    [read("rclone.conf", "[backup]\ntype = b2\naccount = 0012ab\nkey = K001{b27}")],
    [read("wpa_supplicant.conf", 'network={\n  ssid="Office"\n  psk="{secret}"\n}')],
    [read("alerts.yml", "url: https://discord.com/api/webhooks/1187654321098/{w68}")],
    [
        read(
            "local.settings.json",
            '"Storage": "DefaultEndpointsProtocol=https;AccountName=a;AccountKey={b86}=="',
        )
    ],
    [read("id_ed25519", "-----BEGIN OPENSSH " "PRIVATE KEY-----\n{b70}\n{b70}\n{b30}")],
    [read("NOTES.md", "| Service | Login | Password |\n|---|---|---|\n| NAS | me | {secret} |")],
    [read(".htpasswd", "admin:$apr1${a8}${a22}")],
    [read("Dockerfile", "FROM node:22\nENV FONTAWESOME_NPM_AUTH_TOKEN {u32}\nRUN npm ci")],
    # Code.
    [read("mail.py", 'server.starttls()\nserver.login("bot@acme.io", "{l16}")')],
    [read("db.go", 'db, err := sql.Open("mysql", "app:{secret}@tcp(db:3306)/shop")')],
    [read("Db.java", 'DriverManager.getConnection(URL, "shop", "{secret}");')],
    [read("auth.js", "const token = jwt.sign({ id: user.id }, '{a32}');")],
    [read("settings.py", 'SECRET_KEY = os.environ.get("SECRET_KEY", "{w50}")')],
    [read("config.ts", "const adminPass: string = process.env.ADMIN ?? '{secret}';")],
    [read("main.cpp", 'const char* ssid = "Home";\nconst char* wifiPassword = "{secret}";')],
    [read("client.rs", 'let reply = client.get(url).bearer_auth("{a40}").send().await?;')],
    [read("login.cy.js", "cy.get('#password').type('{secret}');")],
    [read("pull.py", 'requests.get(url, auth=("reporting", "{secret}"), timeout=5)')],
    # Other tools.
    [
        call(
            "Edit",
            file_path="config.rb",
            old_string='Pusher.secret = "{h20}"',
            new_string='Pusher.secret = ENV.fetch("PUSHER_SECRET")',
        )
    ],
    [call("Write", file_path="secrets/db_password.txt", content="{secret}\n")],
    [call("mcp__browser__fill", selector="input[type=password]", value="{secret}")],
    [
        call(
            "WebFetch",
            url="https://acme.blob.core.windows.net/a/b.zip?sv=2024&sp=r&sig={a43}%3D",
            prompt="List the files",
        )
    ],
    [call("mcp__vercel__set_env", key="CRON_SECRET", value="{a24}", target="production")],
]
# fmt: on

# Look-alikes, one to a line.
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
