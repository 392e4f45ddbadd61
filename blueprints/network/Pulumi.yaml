# yaml-language-server: $schema=../../schemas/blueprint.schema.json
name: network
runtime: yaml
description: A shared network, small in dev and highly available in prod.
config:
  cidrBlock: {type: string}
  zones: {type: integer, default: 2}
  production: {type: boolean, default: false}
resources:
  net:
    type: secopslog:index:Vpc
    properties:
      cidrBlock: ${cidrBlock}
      azCount: ${zones}
      enableNat: true
      haNat: ${production}
      isolatedSubnets: true
      tags:
        team: platform
        stack: ${pulumi.stack}
outputs:
  vpcId: ${net.vpcId}
  cidrBlock: ${net.cidrBlock}
  privateSubnetIds: ${net.privateSubnetIds}
  natPublicIps: ${net.natPublicIps}
