config:
  aws:region: eu-west-1
  network:cidrBlock: 10.20.0.0/16
  network:zones: 3
  network:production: true
