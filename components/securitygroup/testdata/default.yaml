type: secopslog:index:SecurityGroup
properties:
  vpcId: vpc-0123456789abcdef0
