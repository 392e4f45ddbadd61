config:
  aws:region: eu-west-1
  network:cidrBlock: 10.10.0.0/16
