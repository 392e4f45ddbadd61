# yaml-language-server: $schema=../../schemas/blueprint.schema.json
name: two-regions
runtime: yaml
description: A network in the stack's region, and a standby network and bucket in another.
resources:
  frankfurt:
    type: pulumi:providers:aws
    properties:
      region: eu-central-1
    options:
      version: 6.83.4
  primary:
    type: secopslog:index:Vpc
    properties:
      cidrBlock: 10.30.0.0/20
  standby:
    type: secopslog:index:Vpc
    properties:
      cidrBlock: 10.31.0.0/20
      availabilityZones: [eu-central-1a, eu-central-1b]
    options:
      providers: ["${frankfurt}"]
  backups:
    type: secopslog:index:SecureBucket
    options:
      providers: ["${frankfurt}"]
outputs:
  primaryVpcId: ${primary.vpcId}
  standbyVpcId: ${standby.vpcId}
  backups: ${backups.regionalDomainName}
