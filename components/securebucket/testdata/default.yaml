type: secopslog:index:SecureBucket
