type: secopslog:index:EncryptionKey
properties:
  alias: billing/records
  description: Encrypts billing records
  tags: {team: billing}
