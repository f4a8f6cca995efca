"""The ways in which a secret is given a name. `¤` marks its place; every secret is made up and joined from parts."""

import json
import random
import re
import string

import pytest

import memfs.text.redact
from memfs.text.redact import redact, redact_chunks

KEY = "q7Zk2Vb9XwL4mN8r" + "T1yH5cJ3dF6gP0sA"
PASSWORD = "Wd5rHj2" + "nBy8Ks"

PLACES = {
    "token": [
        "Authorization: Token ¤",
        "Authorization: ApiKey ¤",
        "authorization: ¤",
        "Proxy-Authorization: Negotiate ¤",
        "Authorization: SSWS ¤",
        'Authorization: Token token="¤"',
        'Authorization: Digest username="ada", nonce="1", response="¤"',
        "Authorization: AWS4-HMAC-SHA256 SignedHeaders=host;x-amz-date, Signature=¤",
        "headers = {'Authorization': 'Bot ¤'}",
        'req.Header.Set("Authorization", "Key ¤")',
        "headers['Authorization'] = 'token ¤'",
        'proxy_set_header Authorization "Splunk ¤";',
        "curl -H 'X-Auth-Token: ¤' https://api.test",
        "PRIVATE-TOKEN: ¤",
        "X-Auth: ¤",
        "Cookie: sessionid=¤",
        "Cookie: theme=dark; sid=¤; lang=en-GB",
        "< set-cookie: _shop_session=¤; Path=/; HttpOnly",
        '{"Cookie": "a=1; remember=¤"}',
        "curl -b 'sid=¤' https://shop.test",
        "JSESSIONID=¤",
        'cookies = {"theme": "dark", "session": "¤"}',
        'new AuthenticationHeaderValue("Bearer", "¤")',
        "GITHUB_TOKEN_CI=¤",
        'os.environ["X_TOKEN"] = "¤"',
        "ENV['SLACK_TOKEN'] ||= '¤'",
        'os.getenv("BOT_TOKEN", "¤")',
        'const token = process.env.TOKEN ?? "¤";',
        'var authToken string = "¤"',
        'let token: String = String::from("¤");',
        'setx NPM_TOKEN "¤"',
        "set -gx CI_TOKEN ¤",
        "gh secret set DEPLOY_TOKEN --body ¤",
        "//registry.test/:_authToken=¤",
        "npm config set //registry.test/:_authToken ¤",
        "_auth=¤",
        '{"auths": {"registry.test": {"auth": "¤"}}}',
        "git clone https://¤@git.test/a/b.git",
        "https://files.test/a?sv=2024&sig=¤&se=1",
        "curl -u ¤: https://api.test",
        "| deploy token | ¤ |",
        "token: >-\n  ¤\nnext: 1",
    ],
    "api-key": [
        "API_KEY_PROD=¤",
        "API_KEY_FOR_BILLING=¤",
        "apiKey2: ¤",
        'API_KEY: str = "¤"',
        'api_key: Optional[str] = Field(default="¤")',
        'api_key: Final[str | None] = "¤"',
        "private readonly apiKey: string = '¤';",
        'const API_KEY: &\'static str = "¤";',
        'val apiKey: String? = "¤"',
        'public string ApiKey { get; set; } = "¤";',
        'private static final String API_KEY_V2 = "¤";',
        'const apiKeyForTheShop =\n  "¤";',
        '#define API_KEY "¤"',
        'builder.withApiKey("¤")',
        'API_KEYS = ["¤", "¤"]',
        'stripe_key = "¤"',
        "ENV API_KEY ¤",
        '$env:API_KEY_2 = "¤"',
        '<add key="ApiKey" value="¤" />',
        '<meta-data android:name="com.maps.API_KEY"\n    android:value="¤" />',
        "<key>API_KEY</key>\n<string>¤</string>",
        '<string name="maps_api_key">¤</string>',
        "Use the API key ¤ for now.",
        "\x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K=¤",
        "\x1b[35m.env\x1b[m:API_\x1b[1;31mKEY\x1b[m=¤",
        '\x1b[34;1m"api_key"\x1b[0m: \x1b[0;32m"¤"\x1b[0m',
    ],
    "secret": [
        'secretKeyV2 = "¤"',
        "JWT_SECRET_OLD=¤",
        'var jwtSecret = []byte("¤")',
        "kind: Secret\nmetadata:\n  name: shop\ndata:\n  username: YWRtaW4y\n  dsn: ¤",
        "data:\n  dsn: ¤\nkind: Secret",
    ],
    "password": [
        "DB_PASSWORD_2=¤",
        'DB_PASSWORD="¤"',
        "export DB_PASSWORD='¤'",
        "DB_PASSWORD=¤",
        "  password: ¤\n  port: 1",
        '{"passwordProd": "¤"}',
        "auth: { user: 'ada', pass: '¤' }",
        'password: str = "¤"',
        'password: SecretStr = SecretStr("¤")',
        'user.setPassword("¤");',
        'DataSourceBuilder.create().password("¤").build()',
        "define('DB_PASSWORD', '¤');",
        'props.put("password", "¤");',
        'if password == "¤":',
        "${DB_PASSWORD_2:-¤}",
        "postgres://app:¤@db/x",
        "mongodb+srv://ada@corp.test:¤@db.test/x",
        "app:¤@tcp(db:3306)/shop",
        "jdbc:oracle:thin:scott/¤@db:1521/x",
        "Server=db;User Id=sa;Password=¤;Encrypt=true",
        '- name: DB_PASSWORD\n  value: "¤"',
        "- name: DB_PASSWORD\r\n  value: ¤\r\n- name: PORT",
        "    12→- name: DB_PASSWORD\n    13→  value: ¤",
        "+  - name: DB_PASSWORD\n+    value: ¤",
        '{"name": "DB_PASSWORD", "value": "¤"}',
        '{\n  "value": "¤",\n  "name": "DB_PASSWORD"\n}',
        "ParameterKey=DBPassword,ParameterValue=¤",
        "aws ssm put-parameter --name /shop/db_password --value '¤'",
        'variable "db_password" {\n  type = string\n  default = "¤"\n}',
        "password: |\n  ¤\nuser: ada",
        "<password>¤</password>",
        '<wsse:Password Type="text">¤</wsse:Password>',
        "<password>\n  <![CDATA[¤]]>\n</password>",
        '<property name="password" value="¤"/>',
        "<name>db.password</name>\n<value>¤</value>",
        "CREATE USER app WITH PASSWORD '¤';",
        "alter role app with encrypted password '¤';",
        "CREATE USER 'app'@'%' IDENTIFIED BY '¤';",
        "ALTER USER 'a'@'b'\n  IDENTIFIED WITH caching_sha2_password BY '¤';",
        "SET PASSWORD FOR 'a'@'b' = PASSWORD('¤');",
        "CREATE LOGIN app WITH PASSWORD = N'¤';",
        "mysql -u root -p¤ shop",
        "mysqldump -h db \\\n  -p'¤' shop",
        '["mysql", "-u", "root", "-p¤"]',
        "sshpass -p '¤' ssh -p 22 host",
        "redis-cli -h cache -a ¤ ping",
        "docker login -u ada -p ¤ registry.test",
        "echo '¤' | docker login -u ada --password-stdin",
        "mongosh -u ada -p ¤",
        "sqlcmd -S db -U sa -P '¤'",
        "ldapsearch -x -D cn=admin -w ¤",
        "openssl pkcs12 -export -passout pass:¤",
        "keytool -list -storepass ¤",
        "htpasswd -bc .htpasswd ada ¤",
        "echo 'ada:¤' | sudo chpasswd",
        "smbclient //files/share -U ada%¤",
        "ConvertTo-SecureString '¤' -AsPlainText -Force",
        "requests.get(url, auth=('ada', '¤'))",
        'DriverManager.getConnection(url, "ada", "¤")',
        "requirepass ¤",
        'user, password = "ada", "¤"',
        "page.fill('#password', '¤')",
        '{"name": "DB_PASSWORD", "slotSetting": false, "value": "¤"}',
        "db.test:15432:*:app:¤",
        "machine h login me password ¤",
        "machine api.test\n  login ada\n  password ¤\n",
        "db.test:5432:shop:app:¤",
        "*:*:*:app:¤\n",
        "ENV DB_PASSWORD ¤",
        "I changed the password to ¤ today.",
    ],
}
CASES = [(place, kind) for kind, places in PLACES.items() for place in places]
ORDINARY = [
    "password: str = field(repr=False)",
    "api_key: str | None = None",
    'token_type: str = "Bearer"',
    "API_KEY_PROD=$API_KEY",
    'DB_PASSWORD="$dbPassword2"',
    "DB_PASSWORD=%DB_PASSWORD%",
    "DB_PASSWORD=/run/secrets/db2",
    "DB_PASSWORD_FILE=./secrets/db2.txt",
    "PASSWORD_MIN_LENGTH=12",
    'PASSWORD_FIELD = "pwd1"',
    f"API_KEY_ID={KEY}",
    f"password_hash = '{KEY}'",
    f'token_address = "0x{KEY}"',
    f"public_key: str = '{KEY}'",
    f'{{"key": "{KEY}", "session_id": "{KEY}"}}',
    'fields = ("password", "password2")',
    'getpass("Password2: ")',
    'get_secret("prod/db2/main")',
    'setPassword("");',
    "setPassword(event.target.value)",
    "UPDATE users SET password = @password WHERE id = $1",
    "apiKey: process.env.API_KEY_2!,",
    '{"pbkdf2-password": "^1.2.1"}',
    "password: !vault |",
    "LONG_PASSWORD = 0x00000001",
    "function isComma(token): token is CommaToken$1;",
    "submitPassword: SIGN_IN_V2_SUBMIT_PASSWORD,",
    "--- PASS: TestE2E_Login (0.01s)",
    "private_key: ed25519.Ed25519PrivateKey",
    '{"pgpass": "1.0.5"}',
    "CREATE USER app WITH PASSWORD '%s';",
    "CREATE USER app WITH PASSWORD '${DB_PASSWORD}';",
    "Rows are identified by 'id' alone.",
    "mkdir -p build/Release2Candidate",
    "mysql -u root -p shop",
    "gpg --recv-key " + "9F86D081" * 5,
    "mysql -P3306 --protocol=tcp -p$MYSQL_PWD",
    "docker run --name mysql -p3306:3306 mysql",
    "docker run --name mongo -p 27017:27017 mongo",
    "docker login -u ada --password-stdin && ssh -p 2222 host",
    "Authorization: Bearer ${TOKEN}",
    "Authorization: AWS4-HMAC-SHA256",
    "authorization = request.headers.get('Authorization')",
    "Set-Cookie: theme=dark-mode-2024; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Domain=shop2.test",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db2-credentials\n      key: password",
    '[{"name": "DB_PASSWORD"}, {"value": "Blue42Green", "name": "COLOUR"}]',
    "password:\n  type: string\n  minLength: 8",
    "<password>${env.DB_PASSWORD}</password>",
    '<string name="password">Password</string>',
    '<input type="password" name="password" value="">',
    "http://localhost:3000/@vite/client and https://host.test:8443/users/ada@corp.test",
    "postgres://app:$DB_PASSWORD@db/x",
    "src/main.py:5432:import:os:path/to",
    'keyring.get_credential("shop", "user2")',
    f"encoded_key = 'AAAAB3Nza{KEY}'",
    "machine learning password cracking",
    "The machine needs a password before it starts.",
    "kind: ConfigMap\ndata:\n  build: " + KEY,
    "\x1b[31mpassword\x1b[0m: str",
]


def value_for(kind):
    return PASSWORD if kind == "password" else KEY


def filled(place, value):
    return place.replace("¤", value)


@pytest.mark.parametrize(("place", "kind"), CASES, ids=range(len(CASES)))
def test_only_the_secret_goes_in_plain_text_and_at_any_depth_of_json(place, kind):
    text, expected = filled(place, value_for(kind)), filled(place, f"[redacted:{kind}]")
    for _ in range(3):
        assert redact(text) == expected
        assert redact(expected) == expected
        text, expected = json.dumps({"command": text}), json.dumps({"command": expected})


@pytest.mark.parametrize(
    "form", ["${}", "/{}", "#{}", "%{}", "@{}", "!{}", "Ab3/{}", "Ab3#{}", "Ab3${}", "a%s{}", "{}@1!"]
)
def test_a_password_may_start_with_or_hold_punctuation(form):
    value = form.format(PASSWORD)
    left = [place for place in PLACES["password"] if PASSWORD in redact(filled(place, value))]
    assert left == (["jdbc:oracle:thin:scott/¤@db:1521/x"] if value[0] == "@" else [])  # where @ ends a password


def test_nearly_every_random_secret_goes_in_every_place():
    chance = random.Random(1)
    alphabets = [string.ascii_letters + string.digits, "0123456789abcdef", string.ascii_lowercase + string.digits]
    tried = [
        (place, "".join(chance.choices(alphabet, k=16 if kind == "password" else 32)))
        for place, kind in CASES
        for alphabet in alphabets * 3
    ]
    assert sum(value in redact(filled(place, value)) for place, value in tried) <= len(tried) / 100


@pytest.mark.parametrize(
    "place",
    [
        "DB_PASSWORD_2=¤",
        'password: str = "¤"',
        "<password>¤</password>",
        "- name: DB_PASSWORD\n  value: ¤",
        "password: |\n  ¤",
        "mysql -p¤",
        "define('DB_PASSWORD', '¤');",
        "CREATE USER app PASSWORD '¤';",
        "machine h login me password ¤",
        "db:5432:shop:app:¤",
    ],
)
def test_a_plain_word_goes_where_only_a_password_can_stand(place):
    assert redact(filled(place, "sword" + "fish")) == filled(place, "[redacted:password]")


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_what_only_looks_like_a_secret_stays(text):
    assert redact(text) == text
    assert redact(json.dumps(text)) == json.dumps(text)


def test_a_long_value_goes_whole():
    assert redact(f"ACCESS_TOKEN_2={KEY * 100} next") == "ACCESS_TOKEN_2=[redacted:token] next"


def test_every_line_of_a_block_goes():
    text = f"private_key: |\n  {KEY}\n  {KEY[::-1]}\nport: 1"
    assert redact(text) == "private_key: |\n  [redacted:api-key]\n  [redacted:api-key]\nport: 1"


def test_escapes_within_a_secret_go_with_it():
    text = '{"text": "\\u003cpassword\\u003e' + PASSWORD + '\\/\\u00e9\\u003c/password\\u003e"}'
    assert json.loads(redact(text)) == {"text": "<password>[redacted:password]</password>"}


def scraps(chance):
    """Places cut at random and run together, which no writer of a pattern has in mind."""
    parts = []
    for place, _ in chance.choices(CASES, k=chance.randint(1, 3)):
        value = chance.choice([KEY, PASSWORD, "48151623", PASSWORD + "\\", "\\" + KEY, "é\b" + KEY, ""])
        pieces = re.split(r"(\W)", filled(place, value))
        parts += [*pieces[: chance.choice([None, chance.randrange(len(pieces))])], chance.choice("\n \"'\\,")]
    return "".join(parts[: chance.choice([-1, None])])


def test_scraps_leave_json_valid_and_are_redacted_once_and_for_all():
    chance = random.Random(2)
    for _ in range(400):
        values = [scraps(chance), 48151623, None, [scraps(chance), 1e30]]
        value = {scraps(chance).rstrip("\\"): chance.choice(values) for _ in "ab"}
        for text in (json.dumps(value), json.dumps(value, indent=1, ensure_ascii=False)):
            assert isinstance(json.loads(redact(text)), dict)
            assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize("size", [1, 97, 100_000])
def test_no_secret_is_lost_between_chunks_or_blocks(monkeypatch, size):
    text = "\n\n".join(filled(place, value_for(kind)) for place, kind in CASES) * 2
    whole = redact(text)
    monkeypatch.setattr(memfs.text.redact, "BLOCK", 500 + size % 89)
    monkeypatch.setattr(memfs.text.redact, "REACH", 300)
    blocks = list(redact_chunks(text[at : at + size] for at in range(0, len(text), size)))
    assert len(blocks) > 10
    assert "".join(blocks) == whole == redact(text)
