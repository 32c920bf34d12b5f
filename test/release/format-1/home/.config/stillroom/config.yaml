collections:
  vault:
    path: ~/vault
    pattern: "**/*.md"
    ignore:
      - drafts/**
    includeByDefault: true
server:
  host: 127.0.0.1
  allowedHosts:
    - memory.example
scan:
  everySeconds: 5
  watch: false
schedule:
  digest: 15 * * * *
  promote: 0 22 * * *
  distil: 0 8 * * 1
  expire: false
embedding:
  gpu: false
  timeoutSeconds: 30
writer:
  maxTokensPerRun: 20000
  contextTokens: 4096
  timeoutSeconds: 60
digest:
  exclude:
    - diary
redact:
  patterns:
    - KILN-\d{8}
  allow:
    - swordfish
promote:
  minScore: 6
  reviewScore: 3
  reflect: false
distil:
  afterDays: 14
  maxLines: 50
archive:
  timeoutSeconds: 10
auth:
  required: false
  ratePerMinute: 600
