type: secopslog:index:SecureBucket
properties:
  receivesAccessLogs: true
