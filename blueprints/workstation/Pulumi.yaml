# yaml-language-server: $schema=../../schemas/blueprint.schema.json
name: workstation
runtime: yaml
description: An employee's workstation, and a security group that lets in SSH from it alone.

config:
  employee:
    type: string
  department:
    type: string

resources:
  # The API's address and token are provider settings: see docs/workstation.md.
  desk:
    type: secopslog:index:Workstation
    properties:
      employeeName: ${employee}
      department: ${department}

  net:
    type: secopslog:index:Vpc
    properties:
      cidrBlock: 10.90.0.0/20

  # When the workstation gets a new address, the rule is updated in place.
  bastion:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${net.vpcId}
      ingress:
        ssh:
          port: 22
          cidr: ${desk.ipAddress}/32
          description: SSH from the workstation

outputs:
  address: ${desk.ipAddress}
  securityGroupId: ${bastion.securityGroupId}
