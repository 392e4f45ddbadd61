type: secopslog:index:Vpc
properties:
  cidrBlock: 10.9.9.0/24
  azCount: 2
  enableNat: true
  flowLogs: "off"
  gatewayEndpoints: []
