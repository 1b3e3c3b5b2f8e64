import pytest

from remind.core.redact import redact

SECRET = "madeUp0123456789abcdefgh"


@pytest.mark.parametrize(
    "text",
    [
        "API_TOKEN={} ./deploy.sh",
        "export DB_PASSWORD='a {} b'",
        "AWS_SECRET_ACCESS_KEY={}",
        "postgres://u:{}@db.invalid/x",
        "https://example.invalid/?api_key={}&page=2",
        "curl -H 'Authorization: Bearer {}'",
        "curl -u me:{} example.invalid",
        "login --password {}",
        "mysql -u me -p{}",
        '{{"client_secret": "{}"}}',
        "token: {}",
        "key sk-ant-{} was refused",
        "ghp_{}",
        "eyJhbGciOiJub25l.{}.x",
        "-----BEGIN RSA PRIVATE KEY-----\n{}",
        "API_KEY_PROD={}",
        "STRIPE_KEY_2={}",
        "AccountName=a;AccountKey={}==;EndpointSuffix=example.invalid",
        "Server=db;Uid=me;Pwd={};",
        "password = two {} words",
        "db:\n  password: two {} words\n",
        "https://{}@example.invalid/a.git",
        "https://{}:x-oauth-basic@example.invalid/a.git",
        "https://example.invalid/blob?sv=2024&sig={}",
        "<password>{}</password>",
        '<wsse:Password Type="text">\n  {}\n</wsse:Password>',
        '<add key="ApiKey" value="{}" />',
        "- name: DB_PASSWORD\n  value: {}",
        "12\t- name: API_TOKEN\r\n13\t  value: '{}'",
        '{{"name": "SIGNING_KEY", "value": "{}"}}',
        '{{\\"apiKey\\": \\"{}\\"}}',
        '{{"auths": {{"example.invalid": {{"auth": "{}"}}}}}}',
        "//example.invalid/:_authToken={}",
        "npm config set //example.invalid/:_authToken {}",
        "aws configure set aws_secret_access_key {}",
        "spring.datasource.password={}",
        "client-key-data: {}",
        "X-Api-Key: {}",
        'os.environ["SERVICE_TOKEN"] = "{}"',
        'api_key: str = "{}"',
        'apiKey := "{}"',
        "'password' => '{}',",
        "define('DB_PASSWORD', '{}');",
        "ENV NPM_TOKEN {}",
        'docker run -e "A=1 PGPASSWORD={}"',
        "redis-cli -h db -a {}",
        "docker login -u me -p {}",
        "machine example.invalid login me password {}",
        "CREATE USER me IDENTIFIED BY '{}';",
        "the password is {}",
        "whsec_{}",
        "AWS_SECRET_ACCESS_KEY=/k{}",
        "PASSWORD=-{}",
        "DB_PASSWORD=p@ss(w0rd){}",
        "https://me:%40{}@example.invalid/",
        "<password><![CDATA[{}]]></password>",
        "password: |\n  {}\n",
        "- value: {}\n  name: DB_PASSWORD",
        "SG.{0}.{0}",
        "https://discord.com/api/webhooks/1/{}",
    ],
)
def test_a_secret_is_masked(text):
    masked = redact(text.format(SECRET))
    assert SECRET not in masked
    assert "[redacted]" in masked
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "password = {}",
        "  password: {}",
        "[db]\n  password = {}",
        "db.password={}",
        "secret = {}",
        "DB_PASS='{}'",
        '{{"password": "{}"}}',
        "<password>{}</password>",
        "- name: DB_PASSWORD\n  value: {}\n- name: PORT\n  value: 80",
    ],
)
def test_a_password_of_plain_words_is_masked_whole(text):
    assert redact(text.format("correct horse battery")) == text.format("[redacted]")


@pytest.mark.parametrize("text", ["MY_SECRET={}.x", "token={}", '{{"token": "{}"}}', "api_key: {}"])
def test_a_secret_without_digits_is_masked(text):
    assert "abc" not in redact(text.format("abcdefghijklmnop"))


@pytest.mark.parametrize("unit", ["token=", 'password="', "a", "sk-", "<key>", "name: key ", "://"])
def test_long_repetitive_text_does_not_stall_redaction(unit):
    assert redact("key: 1\n" + unit * 5_000).startswith("key: 1\n")


@pytest.mark.parametrize(
    "text",
    [
        "commit 0123456789abcdef0123456789abcdef01234567",
        "API_TOKEN=$TOKEN ./deploy.sh",
        "syntax error near unexpected token `&&'",
        "token = lexer.next()",
        "max_tokens=4096",
        "pip install scikit-learn task-runner-for-everything-2",
        "http://localhost:8080/a@b",
        "pip install sk-learn-wrapper-v2-final",
        'password=os.environ["X"]',
        "connect(user=user, password=password, api_key=settings.api_key)",
        "def login(password: str, token: str | None = None):",
        "    self.password = password",
        "    password = candidate",
        "password: ${{ secrets.PASSWORD }}",
        "<password>${env.PASSWORD}</password>",
        "PASSWORD_FILE=/run/secrets/db TOKEN_LIMIT=4096",
        'tokenizer = "bert-base-v2"; pad_token="[PAD]"',
        "ssh://git@example.invalid/a.git",
        'f"postgres://{user}:{password}@{host}"',
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db",
        "- name: LOG_LEVEL\n  value: debug2",
        "PWD=/home/me/project2",
        "--- PASS: TestParse2 (0.00s)",
    ],
)
def test_text_that_is_not_a_secret_is_kept(text):
    assert redact(text) == text
