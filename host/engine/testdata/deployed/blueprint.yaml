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
  copies:
    type: secopslog:index:SecureBucket
    options:
      providers: ["${west}"]
outputs:
  bucket: ${files.bucketName}
  token: ${token}
