name: shop
runtime: yaml
config:
  token: {type: string, secret: true}
resources:
  west:
    type: pulumi:providers:aws
    properties: {region: us-west-2}
  network:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, enableNat: true, isolatedSubnets: true}
  files:
    type: secopslog:index:SecureBucket
    properties:
      tags: {team: web}
      lifecycle: {oldVersionDays: 30}
      kmsKeyArn: ${key.arn}
  copies:
    type: secopslog:index:SecureBucket
    options:
      providers: ["${west}"]
  key:
    type: secopslog:index:EncryptionKey
  web:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${network.vpcId}
      ingress:
        https: {port: 443, cidr: 0.0.0.0/0}
  password:
    type: secopslog:index:Random
    properties: {length: 24}
outputs:
  bucket: ${files.bucketName}
  token: ${token}
