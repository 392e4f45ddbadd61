name: buckets
runtime: yaml
resources:
  key:
    type: secopslog:index:EncryptionKey
    properties:
      alias: ledger
      description: For the ledger
      tags: {team: billing}
  plain:
    type: secopslog:index:SecureBucket
  logs:
    type: secopslog:index:SecureBucket
    properties:
      receivesAccessLogs: true
      forceDestroy: true
  ledger:
    type: secopslog:index:SecureBucket
    properties:
      bucketName: every-input-ledger
      kmsKeyArn: ${key.arn}
      lifecycle:
        expireAfterDays: 400
        oldVersionDays: 45
        transitions:
          - {afterDays: 30, storageClass: STANDARD_IA}
          - {afterDays: 120, storageClass: GLACIER}
      objectLock: {mode: GOVERNANCE, days: 7}
      accessLogs: {bucket: "${logs.bucketName}", prefix: ledger/}
      readers: ["arn:aws:iam::111122223333:role/auditor"]
      writers: ["arn:aws:iam::111122223333:role/clerk"]
      cors:
        - allowedOrigins: ["https://app.example.com"]
          allowedMethods: [GET, PUT]
          allowedHeaders: [Content-Type]
          exposeHeaders: [ETag]
          maxAgeSeconds: 600
      tags: {team: billing}
outputs:
  key: ${key.arn}
  plain: ${plain.bucketName}
  logs: ${logs.bucketName}
  arn: ${ledger.arn}
  domain: ${ledger.regionalDomainName}
  readPolicy: ${ledger.readPolicy}
  writePolicy: ${ledger.writePolicy}
