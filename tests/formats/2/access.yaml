keys: keys.json
tenants: {acme: {key_env: KEY_B}}
policy:
  bundle: policy.json
  public_key: xB5OTCkSLBAheaFFGwGRqEX1l/VnO+01mXPLdWPYSdo=
