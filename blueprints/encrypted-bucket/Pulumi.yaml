# yaml-language-server: $schema=../../schemas/blueprint.schema.json
name: encrypted-bucket
runtime: yaml
description: Records under a key of their own, locked against deletion for 30 days.
resources:
  key:
    type: secopslog:index:EncryptionKey
    properties:
      description: Encrypts the records bucket
  records:
    type: secopslog:index:SecureBucket
    properties:
      kmsKeyArn: ${key.arn}
      objectLock: {mode: GOVERNANCE, days: 30}
outputs:
  bucket: ${records.bucketName}
  keyAlias: ${key.aliasName}
  readPolicy: ${records.readPolicy}
