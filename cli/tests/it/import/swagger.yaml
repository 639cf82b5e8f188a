swagger: "2.0"
basePath: /v2
x-list: &list { in: query, type: array, items: { type: integer } }
paths:
  /items:
    get:
      parameters:
        - { <<: *list, name: multi, collectionFormat: multi }
        - { <<: *list, name: csv }
        - { <<: *list, name: ssv, collectionFormat: ssv }
        - { <<: *list, name: tsv, collectionFormat: tsv }
    put:
      parameters: [{ name: note, in: formData, type: string }]
    post:
      parameters: [{ name: scan, in: formData, type: file }]
