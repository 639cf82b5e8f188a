catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          schema:
            $schema: http://json-schema.org/draft-07/schema#
            type: object
            properties:
              ids: { type: array }
              note: { type: [string, "null"] }
              payload: true
              quarter: { type: integer, enum: [1, 2, 3, 4] }
              port: { type: integer, format: uint16 }
              format: { type: string, format: date, default: { type: array } }
            additionalProperties: false
            oneOf: [{ required: [ids] }, { required: [note] }]
