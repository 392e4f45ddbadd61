config:
  aws:region: us-east-1
  data-lake:keepDays: 2555
