# Imported from an OpenAPI description. Edit freely: `toolcast import --update` keeps your changes.
catalog: 1

server:
  name: notes
  title: Notes
  version: "2"
  tool_names: portable

bounds: { string: 1000000, list: 10000, map: 10000 }

scopes:
  notes:read: Read data from Notes.
  notes:write: Create, change and delete data in Notes.

x-upstreams:
  # The description gives no usable URL: add `url`, or pass --upstream-url to `serve`.
  # NOTES_CREDENTIALS holds user:password.
  api: &api
    base_path: /api/v2
    auth: { env: NOTES_CREDENTIALS, basic: true, optional: true }
    next_page: link
    reply_headers: { total: X-Total, total_count: X-Total-Count }

products:
  notes:
    upstream: *api
    tools:
      get:
        description: Find notes
        scope: notes:read
        http:
          request: GET /notes
          query: { ids: { field: ids, style: comma } }
        input: { ids?: [integer] }

      add:
        description: "Add note: POST /notes"
        scope: notes:write
        http: POST /notes{?draft}
        input:
          draft?: boolean
          kind: string
          text?: { type: string, nullable: true }
          due?: timestamp

      get_scan:
        description: Download a scan
        scope: notes:read
        http:
          request: GET /notes/{id}/scan
          accept: application/pdf
        input: { id: string }

      post_scan:
        description: Attach a scan
        scope: notes:write
        http:
          request: POST /notes/{id}/scan
          content_type: multipart/form-data
        input:
          id: string
          scan: { type: file, description: A PDF. }
          pages?: { type: integer, values: [1, 2, 4] }

# Kept by `toolcast import --update`, to tell your edits from the API's changes.
x-imported:
  name: notes
  operations:
    GET /notes: "c5756d81"
    GET /notes/{id}/scan: "ce9cffef"
    POST /notes: "8f8c5d31"
    POST /notes/{id}/scan: "9886645d"
  upstreams:
    api: "8212d174"
