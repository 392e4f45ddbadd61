type: secopslog:index:Vpc
properties:
  cidrBlock: 10.0.0.0/16
