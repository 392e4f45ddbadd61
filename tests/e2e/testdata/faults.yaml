name: faults
runtime: yaml
config:
  note: {type: string, secret: true}
resources:
  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, enableNat: true, gatewayEndpoints: [s3]}
  web:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${net.vpcId}
      egress: {}
      ingress:
        https: {port: 443, cidr: 0.0.0.0/0, description: "${note}"}
outputs:
  note: ${note}
