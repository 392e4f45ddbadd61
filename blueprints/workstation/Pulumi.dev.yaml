config:
  aws:region: eu-west-1
  workstation:employee: Sam Example
  workstation:department: research
