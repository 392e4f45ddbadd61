type: secopslog:index:EncryptionKey
