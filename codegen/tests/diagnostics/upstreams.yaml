catalog: 1
server: { name: shop }
products:
  a: { upstream: { url: api.example.com } }
  b: { upstream: { auth: sk-123 } }
  c: { upstream: { url: "https://c.example.com", auth: { header: X-Api-Key } } }
  d: { upstream: { url: "https://d.example.com", auth: { env: $TOKEN, client_id: shop } } }
  e:
    upstream:
      url: https://e.example.com
      auth: { env: SECRET, token_url: "https://e.example.com/token", header: X-Api-Key }
  f: { upstream: { base_path: api, auth: { env: KEY, query: key, prefix: "token " } } }
  g: { upstream: { auth: [{ env: A }, { env: B, basic: true }, token-exchange] } }
