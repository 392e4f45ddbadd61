# yaml-language-server: $schema=schemas/blueprint.schema.json
name: quickstart
runtime: yaml
resources:
  net:
    type: secopslog:index:Vpc
    properties:
      cidrBlock: 10.0.0.0/16
  data:
    type: secopslog:index:SecureBucket
outputs:
  vpcId: ${net.vpcId}
  bucket: ${data.bucketName}
