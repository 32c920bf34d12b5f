# Between them, these config files state every setting of commit 2b8188a. They are loaded, and nothing is run on them.
- collections:
    vault:
      path: ~/vault
      pattern: "**/*.md"
      ignore: [drafts/**]
      includeByDefault: false
      context: { /: Studio notes }
  server: { host: 127.0.0.1, allowedHosts: [memory.example] }
  ports: { metadata: 18490, fulltext: 18491, semantic: 18181, memory: 18492 }
  scan: { everySeconds: 5, watch: false }
  opensearch:
    url: [https://search.example]
    index: studio
    timeoutSeconds: 2
    shards: 2
    replicas: 1
    username: potter
    password: made-up
    caFile: ~/ca.pem
  schedule: { digest: 15 * * * *, promote: 0 22 * * *, distil: 0 8 * * 1, expire: false, archive: 0 4 * * * }
  embedding:
    model: embedder
    queryPrefix: "query: "
    passagePrefix: "passage: "
    gpu: false
    url: https://models.example/v1
    apiKeyEnv: MODELS_KEY
    timeoutSeconds: 30
    queryTimeoutSeconds: 2
  reranker: { model: ~/reranker.gguf, gpu: false }
  writer:
    model: writer
    url: https://models.example/v1
    apiKeyEnv: MODELS_KEY
    maxTokensPerRun: 20000
    timeoutSeconds: 60
  digest: { exclude: [diary], keepDays: 400, folder: ~/transcripts }
  redact: { patterns: ['KILN-\d{8}'], allow: [swordfish] }
  promote: { minScore: 7, reviewScore: 3, reflect: false }
  distil: { afterDays: 7, maxLines: 50 }
  archive: { path: ~/archive, timeoutSeconds: 10 }
  auth:
    required: true
    scope: { tenant: studio, app: shop, user: potter, agent: bot, project: kiln, session: one }
    ratePerMinute: 600
    introspection:
      url: https://login.example/introspect
      clientId: stillroom
      clientSecretEnv: LOGIN_SECRET
      audience: memory
      readScopes: [memory:read]
      writeScopes: [memory:write]
      claims: { user: sub }
      cacheSeconds: 10
  webhooks:
    - url: https://hooks.example/memory
      secretEnv: HOOK_SECRET
      events: [write, forget]
      scope: { tenant: studio, app: shop, user: potter, agent: bot, project: kiln, session: one }
  compat: { dialects: [loop-memory, memforge, memory-core], ports: { memforge: 13333 } }
- opensearch: { url: https://search.example, aws: { region: eu-west-1, service: aoss } }
  writer: { model: ~/writer.gguf, gpu: false, contextTokens: 4096 }
- writer: { command: [claude, -p] }
