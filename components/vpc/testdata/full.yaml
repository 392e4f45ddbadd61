type: secopslog:index:Vpc
properties:
  cidrBlock: 10.8.0.0/20
  availabilityZones: [us-east-1c, us-east-1a]
  enableNat: true
  haNat: true
  isolatedSubnets: true
  flowLogs: all
  gatewayEndpoints: [s3]
  interfaceEndpoints: [ecr.api, s3]
  ipv6: true
  mapPublicIpOnLaunch: true
  tags: {team: platform}
  publicSubnetTags: {kubernetes.io/role/elb: "1"}
  privateSubnetTags: {kubernetes.io/role/internal-elb: "1"}
