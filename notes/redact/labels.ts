// The words by which people and programs say that something is a credential, as regular expressions' sources.

const PASSWORD_ELSEWHERE = [
  "passwor?t|kennwort|wachtwoord|lösenord|adgangskode|passord|salasana|jelszó|hasło|[şs]ifre|kata (?:sandi|laluan)|mật khẩu",
  "mot de passe|contrase[ñn]a|contrasenya|palavra-passe|(?<![a-z])(?:senha|heslo|parol[aăe]|lozinka|clave|mdp)(?![a-z])",
  "парол[ьяеи]м?|κωδικός|סיסמה|كلمة (?:المرور|السر)|رمز عبور|पासवर्ड|รหัสผ่าน|密码|密碼|口令|パスワード|暗証番号|비밀번호|암호",
].join("|");

/** What follows such a label may be any word at all. */
export const PASSWORD = `pass(?:word|wd|[ _-]?phrase|code)|(?:recovery|seed)[ _-]phrase|psk|${PASSWORD_ELSEWHERE}`;

/** Also parts of ordinary words, and so labels only where no letter follows. */
export const SHORT_PASSWORD = "pass|pwd?|pswd?";

export const KEY = [
  "token|credentials?|auth(?!or)",
  "(?:api|access|secret|private|account|auth|signing|encryption|master|licen[sc]e|app|preshared|client|subscription)[ _-]?key(?:[_-](?:base|data))?",
  "密钥|密鑰|令牌|秘密鍵|トークン|토큰|токен|ключ|schlüssel|jeton",
].join("|");

/** Says which of several it is, as in `DB_PASSWORD_PROD`. Another ending, such as `_FILE`, names something else. */
export const QUALIFIER = String.raw`(?:[_.-]?(?:\d{1,2}|prod(?:uction)?|stag(?:e|ing)|dev|test|qa|uat|live|local|old|new|admin|root|ro|rw|value|plain|b64|confirm(?:ation)?)){0,3}`;

/** Whatever looks like a password near one of these probably is one. */
export const PASSWORD_HINT = new RegExp(
  [
    PASSWORD,
    "(?<![a-z])(?:pass|pwd?|pswd?|pin|otp)(?![a-z])|[a-z]pw(?![a-z])|(?:db|store|key|require|admin|root|user)pass|assword",
    "se[cg]ret|credential|cred(?:s|(?![a-z]))|unlock|unseal|decrypt|keychain|keystore|wi-?fi|wlan|ssid|securestring|snmp|crypt|(?:door|access|backup|recovery|security) code",
    "log(?:ged|ging|s)?[ _-]?(?:in|on)(?![a-z])|sign(?:ed|s)?[ _-]?in(?![a-z])|auth(?!or(?!i[sz]))|account|(?:(?<![a-z])(?:sudo|ssh|root)|admin)(?![a-z])",
    String.raw`user(?:name|add|mod)|(?:add|create|net)[ _-]?user|--user\b|/user:|connect(?:ion)?\(|zugang|anmeld|identifiant|usu[aá]rio|ログイン|로그인|логин|账号|账户`,
  ].join("|"),
  "i",
);

/** These have harmless meanings too, so only what looks generated counts near them. */
export const KEY_HINT = new RegExp(
  `${KEY}|key(?![a-z])|(?<![a-z/])api(?![a-z/])|bearer|licen[sc]e|hmac|jwt|salt(?![a-z])|cipher`,
  "i",
);
