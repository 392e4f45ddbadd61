name: shop
runtime: yaml
config:
  token: {type: string, secret: true}
variables:
  image: 123456789012.dkr.ecr.eu-west-1.amazonaws.com/shop:1.4.2
resources:
  west:
    type: pulumi:providers:aws
    properties: {region: us-west-2}
    options: {version: 6.83.4}
  network:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, enableNat: true, isolatedSubnets: true, ipv6: true, interfaceEndpoints: [logs]}
  legacy:
    type: secopslog:index:ExistingVpc
    properties:
      vpcId: vpc-0123456789abcdef0
      privateSubnetIds: [subnet-0123456789abcdef0]
      egress: none
  key:
    type: secopslog:index:EncryptionKey
    properties: {services: [logs]}
  logs:
    type: secopslog:index:SecureBucket
    properties: {receivesAccessLogs: true}
  files:
    type: secopslog:index:SecureBucket
    properties:
      tags: {team: web}
      lifecycle: {oldVersionDays: 30}
      kmsKeyArn: ${key.arn}
      readers: [arn:aws:iam::111122223333:role/reports]
      accessLogs: {bucket: "${logs.bucketName}"}
      objectLock: {mode: GOVERNANCE, days: 1}
      cors: [{allowedOrigins: ["https://shop.example.com"], allowedMethods: [GET]}]
      eventBridge: true
      resetAcl: true
  copies:
    type: secopslog:index:SecureBucket
    options:
      providers: ["${west}"]
  web:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${legacy.vpcId}
      ingress:
        https: {port: 443, cidr: 0.0.0.0/0}
  password:
    type: secopslog:index:Random
    properties: {length: 24}
  apiKey:
    type: secopslog:index:Secret
    properties: {value: "${token}"}
  jobs:
    type: secopslog:index:Queue
  orders:
    type: secopslog:index:Table
    properties: {partitionKey: id}
  images:
    type: secopslog:index:Registry
  db:
    type: secopslog:index:Database
    properties: {network: "${network.network}", engine: postgres, version: "17"}
  api:
    type: secopslog:index:Service
    properties:
      network: ${network.network}
      image: ${image}
      port: 8080
      scaling: {min: 2, max: 4}
      public: {domain: api.example.com, zoneId: Z0123456789ABCDEFGHIJ}
      uses:
        db: ${db.grants.connect}
        files: ${files.grants.readWrite}
        jobs: ${jobs.grants.send}
        orders: ${orders.grants.read}
        apiKey: ${apiKey.grants.read}
  report:
    type: secopslog:index:Service
    properties:
      network: ${network.network}
      image: ${image}
      schedule: rate(1 day)
      uses:
        api: ${api.grants.call}
  ci:
    type: secopslog:index:Role
    properties:
      github: {repository: acme/shop, ownerId: 1234, repositoryId: 5678, branch: main}
      uses:
        images: ${images.grants.push}
  host:
    type: secopslog:index:Role
    properties: {service: ec2}
  desk:
    type: secopslog:index:Workstation
    properties: {employeeName: New Hire, department: engineering}
outputs:
  bucket: ${files.bucketName}
  network: ${network.network}
  read: ${files.grants.read}
  token: ${token}
