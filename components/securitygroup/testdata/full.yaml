type: secopslog:index:SecurityGroup
properties:
  vpcId: vpc-0123456789abcdef0
  ingress:
    https: {port: 443, cidr: "::/0", description: The public site}
    media: {fromPort: 4000, toPort: 4100, protocol: udp, cidr: 10.0.0.0/8}
    ping: {protocol: icmp, securityGroupId: sg-0123456789abcdef0}
  egress:
    inside: {protocol: all, cidr: 10.0.0.0/16}
  tags: {team: web}
