config:
  aws:region: eu-west-1
  shop:token:
    secure: v1:ifSPOExpebSKoknj:rqjCq+2MJu2Tr+Mr/n4Y5bHO+KyiBrHTLrbVahXalq0=
encryptionsalt: v1:0mQHanV7pRI=:v1:b53X0JGtyreHfBu5:w7kzohGoWoKfzQNU4T4RgJvOi2aQGw==
