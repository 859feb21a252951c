# The access file of compose.yaml; see docs/reference/access.md.
format: 1
keys: keys/keys.json
tenants:
  default: {key_env: KF_KEY_DEFAULT}
