# yaml-language-server: $schema=../../schemas/blueprint.schema.json
name: data-lake
runtime: yaml
description: Events that move to colder storage as they age, with access logs.
config:
  keepDays: {type: integer}
resources:
  logs:
    type: secopslog:index:SecureBucket
    properties:
      receivesAccessLogs: true
      lifecycle: {expireAfterDays: 90, oldVersionDays: 7}
  events:
    type: secopslog:index:SecureBucket
    properties:
      bucketName: acme-events-${pulumi.stack}
      accessLogs:
        bucket: ${logs.bucketName}
      lifecycle:
        transitions:
          - {afterDays: 30, storageClass: STANDARD_IA}
          - {afterDays: 90, storageClass: GLACIER_IR}
        expireAfterDays: ${keepDays}
        oldVersionDays: 30
outputs:
  events: ${events.bucketName}
  readPolicy: ${events.readPolicy}
