catalog: 1
server: { name: shop }
errors:
  NotFound: { meaning: It is not there., fix: Look elsewhere. }
types:
  Contact:
    fields: { eMail?: email, e_mail?: email }
    exactly_one: [eMail, e_mail]
products:
  gift-cards:
    asks:
      pin-code: { roots: true }
      pin_code: { roots: true }
    tools:
      send: { description: Send a card., effect: write, input: Contact }
  gift_cards:
    tools:
      list: { description: List cards., effect: read }
