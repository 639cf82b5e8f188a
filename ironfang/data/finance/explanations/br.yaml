# These explanations are model-written and checked against each rule's test.

BR-01:
  title: Say which specification the document follows
  meaning: >-
    The root of an Invoice or CreditNote needs a cbc:CustomizationID (BT-24) with something other
    than whitespace in it. Any text satisfies this rule; whether it names the right specification is
    decided elsewhere, for Peppol by PEPPOL-EN16931-R004. Receivers rely on the value to choose
    which rule set to apply.
  fix: >-
    Add cbc:CustomizationID ahead of cbc:ProfileID and cbc:ID. Plain EN 16931 uses
    urn:cen.eu:en16931:2017, and Peppol uses the longer value in the example. It is typically absent
    when the file comes from a generic UBL exporter that writes only cbc:UBLVersionID.
  example: |
    <cbc:CustomizationID>urn:cen.eu:en16931:2017#compliant#urn:fdc:peppol.eu:2017:poacc:billing:3.0</cbc:CustomizationID>

BR-02:
  title: The document needs its own number
  meaning: >-
    Looks for non-blank text in the cbc:ID that is a direct child of the root, which is the invoice
    or credit note number (BT-1). A cbc:ID nested in a line, party or order reference does not
    count, and neither does cbc:UUID. The format is free, and the test cannot tell whether the
    number has been used before.
  fix: >-
    Write the number from the seller's numbering sequence in cbc:ID, before cbc:IssueDate. Exporting
    a draft that has not yet been given a number is the common way to hit this, so finalise the
    document first.
  example: |
    <cbc:ID>INV-2026-0142</cbc:ID>
    <cbc:IssueDate>2026-03-02</cbc:IssueDate>

BR-03:
  title: The date of issue is missing
  meaning: >-
    cbc:IssueDate (BT-2) directly under the root has to exist and be non-blank after trimming. The
    text is not parsed as a date here, so a wrongly formatted value gets past this rule and is
    stopped by the UBL schema or by PEPPOL-EN16931-F001. Issue dates inside document references are
    not considered.
  fix: >-
    Put the day the document was issued in cbc:IssueDate as YYYY-MM-DD, with no time or time zone.
    Check that a null date in the source system is not being written as an empty tag, and that the
    value has not gone to cbc:DueDate alone.
  example: |
    <cbc:IssueDate>2026-03-09</cbc:IssueDate>
    <cbc:DueDate>2026-04-08</cbc:DueDate>

BR-04:
  title: State what kind of invoice or credit note this is
  meaning: >-
    Passes when the root has a non-blank cbc:InvoiceTypeCode or a non-blank cbc:CreditNoteTypeCode
    (BT-3). The test accepts either element under either root, although the UBL schema allows only
    the one that matches. Whether the code belongs to UNTDID 1001 is a matter for BR-CL-01.
  fix: >-
    In an Invoice add cbc:InvoiceTypeCode, normally 380 for a commercial invoice. In a CreditNote
    add cbc:CreditNoteTypeCode, normally 381. UBL itself makes both optional, so generators that
    treat the root element name as sufficient leave the code out.
  example: |
    <cbc:InvoiceTypeCode>380</cbc:InvoiceTypeCode>

BR-05:
  title: Declare the currency of the document
  meaning: >-
    Requires non-blank text in cbc:DocumentCurrencyCode (BT-5) at the top level. The currencyID
    attributes on amounts are no substitute, nor is cbc:TaxCurrencyCode. The code is compared with
    ISO 4217 by BR-CL-04, not here. While the element is absent BR-CO-15 has nothing to check, so
    adding it can reveal a totals error.
  fix: >-
    Add cbc:DocumentCurrencyCode with the three-letter upper-case code that the amounts are
    expressed in, such as EUR or GBP. Single-currency accounting systems often have no such field
    per invoice, so the mapping has to supply a constant.
  example: |
    <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>

BR-06:
  title: The seller's legal name is missing
  meaning: >-
    Reads cac:AccountingSupplierParty/cac:Party/cac:PartyLegalEntity/cbc:RegistrationName (BT-27)
    and fails if it is absent or only whitespace. cac:PartyName/cbc:Name holds the trading name
    (BT-28), a different term, and does not help. Because the test runs on the root, it also fails
    when there is no supplier block at all.
  fix: >-
    Give the name under which the seller is registered in cbc:RegistrationName inside
    cac:PartyLegalEntity. Most failures come from mapping the company name to cac:PartyName only;
    keep that element if the business trades under another name.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PartyName>
          <cbc:Name>Larkmoor Tools</cbc:Name>
        </cac:PartyName>
        <cac:PartyLegalEntity>
          <cbc:RegistrationName>Larkmoor Tooling Ltd</cbc:RegistrationName>
        </cac:PartyLegalEntity>
      </cac:Party>
    </cac:AccountingSupplierParty>

BR-07:
  title: The buyer's legal name is missing
  meaning: >-
    The customer's name (BT-44) is taken from
    cac:AccountingCustomerParty/cac:Party/cac:PartyLegalEntity/cbc:RegistrationName, which must hold
    visible text. A trading name (BT-45) in cac:PartyName or a name in cac:Contact is ignored. There
    is no exception for private individuals, whose name goes in the same element.
  fix: >-
    Add cac:PartyLegalEntity with cbc:RegistrationName to the customer party, after any
    cac:PartyTaxScheme. Templates often drop the whole legal entity group when the customer has no
    company number, but the name is valid in it alone.
  example: |
    <cac:AccountingCustomerParty>
      <cac:Party>
        <cac:PartyLegalEntity>
          <cbc:RegistrationName>Quillhaven Retail BV</cbc:RegistrationName>
        </cac:PartyLegalEntity>
      </cac:Party>
    </cac:AccountingCustomerParty>

BR-08:
  title: The seller needs an address block
  meaning: >-
    Tests only that cac:PostalAddress (BG-5) exists under cac:AccountingSupplierParty/cac:Party. Its
    contents are not inspected: an empty element passes here and then fails BR-09 for lack of a
    country. cac:RegistrationAddress and cac:PhysicalLocation are not accepted in its place.
  fix: >-
    Insert cac:PostalAddress in the supplier party, after cac:PartyName and before
    cac:PartyTaxScheme. The core standard insists only on the country, but tax law and national
    rules usually want street, town and postcode too. An incomplete company profile in the sending
    system is the likely cause.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PostalAddress>
          <cbc:StreetName>14 Foundry Lane</cbc:StreetName>
          <cbc:CityName>Leeds</cbc:CityName>
          <cbc:PostalZone>LS1 4AB</cbc:PostalZone>
          <cac:Country>
            <cbc:IdentificationCode>GB</cbc:IdentificationCode>
          </cac:Country>
        </cac:PostalAddress>
      </cac:Party>
    </cac:AccountingSupplierParty>

BR-09:
  title: The seller's address needs a country code
  meaning: >-
    Runs on the supplier's cac:PostalAddress and wants non-blank text in
    cac:Country/cbc:IdentificationCode (BT-40). A country spelt out in cbc:Name or in an address
    line is not seen. If the address itself is absent this rule stays silent and BR-08 reports it;
    the validity of the code is left to BR-CL-14.
  fix: >-
    End the seller's address with cac:Country holding a two-letter ISO 3166-1 code (GB rather than
    UK, GR rather than EL). Systems built for domestic trade tend to leave their own country blank
    because it is taken for granted.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PostalAddress>
          <cbc:CityName>Ghent</cbc:CityName>
          <cac:Country>
            <cbc:IdentificationCode>BE</cbc:IdentificationCode>
          </cac:Country>
        </cac:PostalAddress>
      </cac:Party>
    </cac:AccountingSupplierParty>

BR-10:
  title: The buyer needs an address block
  meaning: >-
    Evaluated once per document: cac:AccountingCustomerParty/cac:Party has to have a
    cac:PostalAddress child (BG-8). A delivery address under cac:Delivery is a separate group and
    does not stand in for it, even when the two are the same place. What the address must hold is
    covered by BR-11.
  fix: >-
    Add the customer's billing address as cac:PostalAddress, with a country code as the minimum.
    This tends to happen with customer records that carry only an email or shipping address; if the
    shipping address is also the billing address, write it in both places.
  example: |
    <cac:AccountingCustomerParty>
      <cac:Party>
        <cac:PostalAddress>
          <cbc:StreetName>Kadeweg 8</cbc:StreetName>
          <cbc:CityName>Utrecht</cbc:CityName>
          <cbc:PostalZone>3511 AA</cbc:PostalZone>
          <cac:Country>
            <cbc:IdentificationCode>NL</cbc:IdentificationCode>
          </cac:Country>
        </cac:PostalAddress>
      </cac:Party>
    </cac:AccountingCustomerParty>

BR-11:
  title: The buyer's address needs a country code
  meaning: >-
    Within the customer's cac:PostalAddress, cac:Country/cbc:IdentificationCode (BT-55) must be
    present and more than whitespace. The country is not inferred from the VAT number prefix or the
    electronic address scheme. The rule fires only where the address element exists, so a buyer with
    no address gets BR-10 instead.
  fix: >-
    Add the ISO 3166-1 alpha-2 code of the buyer's country as the last part of the address. Look for
    a customer record whose country is stored as free text and was lost when converted to a code.
  example: |
    <cac:AccountingCustomerParty>
      <cac:Party>
        <cac:PostalAddress>
          <cbc:CityName>Lyon</cbc:CityName>
          <cac:Country>
            <cbc:IdentificationCode>FR</cbc:IdentificationCode>
          </cac:Country>
        </cac:PostalAddress>
      </cac:Party>
    </cac:AccountingCustomerParty>

BR-12:
  title: The totals must include the sum of the lines
  meaning: >-
    cac:LegalMonetaryTotal has to contain cbc:LineExtensionAmount (BT-106). The element of the same
    name on each line is BT-131 and does not satisfy this. Only presence is tested, with the figure
    verified by BR-CO-10. If cac:LegalMonetaryTotal is missing altogether the rule never runs,
    though the UBL schema rejects such a document.
  fix: >-
    Make cbc:LineExtensionAmount the first child of cac:LegalMonetaryTotal and set it to the line
    net amounts added together. It is often omitted as redundant when it equals the total before
    VAT, but both are needed.
  example: |
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">400.00</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">400.00</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">484.00</cbc:TaxInclusiveAmount>
      <cbc:PayableAmount currencyID="EUR">484.00</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-13:
  title: The totals must include the amount before VAT
  meaning: >-
    Checks that cbc:TaxExclusiveAmount (BT-109) exists in cac:LegalMonetaryTotal. This is the net
    value of the whole document after header allowances and charges. It is compulsory even where no
    VAT is charged and it equals the gross total. The arithmetic belongs to BR-CO-13, which fails as
    well when the element is absent.
  fix: >-
    Add cbc:TaxExclusiveAmount straight after the line total, calculated as lines less header
    allowances plus header charges. UBL marks it optional, so a serialiser driven by the schema
    alone may skip it.
  example: |
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">250.00</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">250.00</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">300.00</cbc:TaxInclusiveAmount>
      <cbc:PayableAmount currencyID="EUR">300.00</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-14:
  title: The totals must include the amount after VAT
  meaning: >-
    cbc:TaxInclusiveAmount (BT-112), the gross value before any prepayment or cash rounding, must
    appear in cac:LegalMonetaryTotal. cbc:PayableAmount cannot replace it, even when the two figures
    match. The value is not read by this rule; BR-CO-15 and BR-CO-16 both depend on it and normally
    fail alongside.
  fix: >-
    Write cbc:TaxInclusiveAmount after cbc:TaxExclusiveAmount, as the net total plus total VAT. A
    source system with a single grand total field usually maps it to the payable amount and forgets
    this one.
  example: |
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">1000.00</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">1000.00</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">1190.00</cbc:TaxInclusiveAmount>
      <cbc:PayableAmount currencyID="EUR">1190.00</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-15:
  title: The totals must include the amount to pay
  meaning: >-
    Requires a cbc:PayableAmount (BT-115) in cac:LegalMonetaryTotal, on credit notes as much as on
    invoices. Zero and negative values are acceptable, since the test asks only whether the element
    is there. The UBL schema demands it too, so a schema error may be reported first.
  fix: >-
    Close cac:LegalMonetaryTotal with cbc:PayableAmount. For an invoice that has been settled in
    advance, show the payment in cbc:PrepaidAmount and write 0.00 as payable; code that suppresses
    zero values is a frequent culprit.
  example: |
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">100.00</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">100.00</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">121.00</cbc:TaxInclusiveAmount>
      <cbc:PrepaidAmount currencyID="EUR">121.00</cbc:PrepaidAmount>
      <cbc:PayableAmount currencyID="EUR">0.00</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-16:
  title: A document cannot be without lines
  meaning: >-
    The root needs one or more cac:InvoiceLine or cac:CreditNoteLine children (BG-25). Header
    allowances, charges and totals do not make up for having none. The test takes either element
    name under either root and says nothing of what a line holds, which BR-21 to BR-27 deal with.
  fix: >-
    Add a line after cac:LegalMonetaryTotal for each thing billed. Where the document is only a fee
    or a lump-sum credit, express that as one line with quantity 1. Also check whether a filter
    removed every row, or the lines were wrapped in a container element.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">1</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">75.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Annual account fee</cbc:Name>
        <cac:ClassifiedTaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:ClassifiedTaxCategory>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">75.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-17:
  title: A payee must be named and must not be the seller
  meaning: >-
    Applies whenever cac:PayeeParty (BG-10) is present, and checks three things: it has
    cac:PartyName/cbc:Name (BT-59); that name is not equal to the seller's cac:PartyName/cbc:Name;
    and none of its cac:PartyIdentification/cbc:ID values equals one of the seller's. So a payee
    that has a name can still fail. Comparisons are exact, including case and spaces, and ignore
    schemeID. The name compared is the seller's trading name (BT-28); a clash with its
    cbc:RegistrationName is reported by UBL-SR-19 to UBL-SR-21 instead.
  fix: >-
    If the seller receives the money, remove cac:PayeeParty entirely: copying the seller into it by
    default is the usual mistake. If a third party such as a factoring company is paid, give that
    party's own name and its own identifier.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PartyIdentification>
          <cbc:ID>SUP-1001</cbc:ID>
        </cac:PartyIdentification>
        <cac:PartyName>
          <cbc:Name>Larkmoor Tools</cbc:Name>
        </cac:PartyName>
        <cac:PartyLegalEntity>
          <cbc:RegistrationName>Larkmoor Tooling Ltd</cbc:RegistrationName>
        </cac:PartyLegalEntity>
      </cac:Party>
    </cac:AccountingSupplierParty>
    <cac:PayeeParty>
      <cac:PartyIdentification>
        <cbc:ID>FAC-2002</cbc:ID>
      </cac:PartyIdentification>
      <cac:PartyName>
        <cbc:Name>Brindlewick Factoring Ltd</cbc:Name>
      </cac:PartyName>
    </cac:PayeeParty>

BR-18:
  title: A tax representative needs a name
  meaning: >-
    When cac:TaxRepresentativeParty (BG-11) is in the document, its cac:PartyName/cbc:Name (BT-62)
    must be non-blank. Unlike the seller and buyer, this party is named through cac:PartyName, and a
    cbc:RegistrationName is ignored. There is also no cac:Party wrapper between the representative
    element and its contents.
  fix: >-
    Put the representative's name in cac:PartyName/cbc:Name directly below
    cac:TaxRepresentativeParty. Reusing the seller's party template puts it in the wrong place. A
    seller without a fiscal representative should send no such group.
  example: |
    <cac:TaxRepresentativeParty>
      <cac:PartyName>
        <cbc:Name>Veldmark Fiscal Services BV</cbc:Name>
      </cac:PartyName>
      <cac:PostalAddress>
        <cac:Country>
          <cbc:IdentificationCode>NL</cbc:IdentificationCode>
        </cac:Country>
      </cac:PostalAddress>
      <cac:PartyTaxScheme>
        <cbc:CompanyID>NL123456789B01</cbc:CompanyID>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:PartyTaxScheme>
    </cac:TaxRepresentativeParty>

BR-19:
  title: A tax representative needs an address
  meaning: >-
    Each cac:TaxRepresentativeParty must have a cac:PostalAddress child (BG-12). The element merely
    has to exist; street and town are optional, and the country is enforced by BR-20. The seller's
    own address is irrelevant, and documents with no representative are unaffected.
  fix: >-
    Add the address of the representative between its cac:PartyName and cac:PartyTaxScheme. Master
    data often records just a name and VAT number for this party, so the address may have to be
    collected first.
  example: |
    <cac:TaxRepresentativeParty>
      <cac:PartyName>
        <cbc:Name>Ormelune Fiscal SARL</cbc:Name>
      </cac:PartyName>
      <cac:PostalAddress>
        <cbc:StreetName>5 rue des Ateliers</cbc:StreetName>
        <cbc:CityName>Lille</cbc:CityName>
        <cbc:PostalZone>59000</cbc:PostalZone>
        <cac:Country>
          <cbc:IdentificationCode>FR</cbc:IdentificationCode>
        </cac:Country>
      </cac:PostalAddress>
      <cac:PartyTaxScheme>
        <cbc:CompanyID>FR12345678901</cbc:CompanyID>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:PartyTaxScheme>
    </cac:TaxRepresentativeParty>

BR-20:
  title: The tax representative's address needs a country code
  meaning: >-
    Fires on cac:TaxRepresentativeParty/cac:PostalAddress when cac:Country/cbc:IdentificationCode
    (BT-69) is absent, empty or all whitespace. Nothing compares the code with the prefix of the
    representative's VAT number or with the seller's country. With no address element, the failure
    is reported as BR-19.
  fix: >-
    Supply the two-letter code of the country where the representative is established, which is
    normally the one in which the VAT is owed rather than the seller's home country. An address
    exported as a single line of text is the typical cause.
  example: |
    <cac:TaxRepresentativeParty>
      <cac:PartyName>
        <cbc:Name>Tannwerk Steuerservice GmbH</cbc:Name>
      </cac:PartyName>
      <cac:PostalAddress>
        <cbc:CityName>Bremen</cbc:CityName>
        <cac:Country>
          <cbc:IdentificationCode>DE</cbc:IdentificationCode>
        </cac:Country>
      </cac:PostalAddress>
      <cac:PartyTaxScheme>
        <cbc:CompanyID>DE123456789</cbc:CompanyID>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:PartyTaxScheme>
    </cac:TaxRepresentativeParty>

BR-21:
  title: Every line needs an identifier
  meaning: >-
    Each cac:InvoiceLine or cac:CreditNoteLine must have its own cbc:ID child (BT-126) with
    non-blank text. Item identifiers and the cbc:LineID of an order reference are different things.
    The value need not be numeric, and although it is meant to be unique in the document, duplicates
    pass this test.
  fix: >-
    Begin every line with cbc:ID; counting 1, 2, 3 is enough. Rows added at export time, such as
    freight or deposits, are the ones that most often lack a position number.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">4</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">20.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Steel bracket</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">5.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>
    <cac:InvoiceLine>
      <cbc:ID>2</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">1</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">12.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Pallet deposit</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">12.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-22:
  title: Every line needs a quantity
  meaning: >-
    A line passes if it has cbc:InvoicedQuantity or cbc:CreditedQuantity (BT-129). The first belongs
    in invoices and the second in credit notes, a distinction enforced by the UBL schema and not by
    this test. The number is not examined, so zero, fractional and negative quantities all pass.
  fix: >-
    Add the quantity element just before the line's cbc:LineExtensionAmount. Services and flat fees
    often have no quantity in the source data: bill them as 1 with unit C62 and use the whole fee as
    the price.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">1</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">350.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Installation, fixed fee</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">350.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-23:
  title: Every line quantity needs a unit code
  meaning: >-
    The line's cbc:InvoicedQuantity or cbc:CreditedQuantity must carry a unitCode attribute
    (BT-130). An attribute with an empty or unknown value passes and is caught by BR-CL-23. A unit
    given only on cac:Price/cbc:BaseQuantity does not count, and a line with no quantity fails this
    rule together with BR-22.
  fix: >-
    Set unitCode to a code from UN/ECE Recommendation 20 or 21, for instance C62 (one), H87 (piece),
    HUR (hour) or KGM (kilogram). The attribute commonly vanishes when an in-house unit such as
    "pcs" has no entry in the mapping table.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="HUR">7.5</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">600.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Network support</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">80.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-24:
  title: Every line needs a net amount
  meaning: >-
    Each invoice or credit note line must have a cbc:LineExtensionAmount child (BT-131), its value
    excluding VAT and after the line's own allowances and charges. This is a presence check; EN
    16931 does not recalculate the figure from quantity and price, but PEPPOL-EN16931-R120 does.
  fix: >-
    Write the net value, with currencyID, after the quantity. Free items need an explicit 0.00.
    Heading or comment rows exported as lines are a common source; move their text to a cbc:Note.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">6</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">135.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Copier paper, box</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">22.50</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-25:
  title: Every line needs an item name
  meaning: >-
    cac:Item/cbc:Name (BT-153) must hold more than whitespace on each line. cbc:Description
    (BT-154), a line note or an article number is not accepted instead, however informative it is.
    No limit on length is applied.
  fix: >-
    Give each item a short name in cbc:Name. If your system has one text field and maps it to
    cbc:Description, map it to the name instead. When both are sent, the description comes first.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">178.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Description>18 V, two batteries and a case</cbc:Description>
        <cbc:Name>Cordless drill</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">89.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-26:
  title: Every line needs a unit price
  meaning: >-
    Looks for cac:Price/cbc:PriceAmount (BT-146) on each line. That is the price without VAT and
    after any price discount, per base quantity or per single unit when no base quantity is given. A
    gross price in cac:Price/cac:AllowanceCharge is not enough. When the price is absent, BR-27 is
    reported as well.
  fix: >-
    Add cac:Price with cbc:PriceAmount after cac:Item. Lines that were entered as just an amount
    cause this: use the amount as the price with quantity 1, or 0.00 for goods supplied free.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">3</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">146.85</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Printer toner</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">48.95</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-27:
  title: A unit price cannot be below zero
  meaning: >-
    cac:Price/cbc:PriceAmount (BT-146) is compared numerically and must be zero or more, in credit
    notes too. A missing price also fails, because there is then no value to satisfy the comparison.
    Quantities and line net amounts are free to be negative.
  fix: >-
    For a return or refund line, keep the price positive and move the minus sign to the quantity, so
    the net amount comes out negative. A discount sent as a line with a negative price is better
    expressed as a cac:AllowanceCharge.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">-2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">-60.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Returned keg</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">30.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-28:
  title: A gross price cannot be below zero
  meaning: >-
    The price before discount (BT-148) is carried in cac:Price/cac:AllowanceCharge/cbc:BaseAmount.
    Where a line has that element, its value must be at least zero; lines without it pass. Base
    amounts on allowances placed directly under the line or the root are outside this rule.
  fix: >-
    Send the list price as a positive number, or drop the price-level cac:AllowanceCharge if there
    is no discount to show. Reversal routines that negate every amount on a line produce this error;
    only the quantity and the line net amount should change sign.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">-1</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">-36.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Desk lamp</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">36.00</cbc:PriceAmount>
        <cac:AllowanceCharge>
          <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
          <cbc:Amount currencyID="EUR">4.00</cbc:Amount>
          <cbc:BaseAmount currencyID="EUR">40.00</cbc:BaseAmount>
        </cac:AllowanceCharge>
      </cac:Price>
    </cac:InvoiceLine>

BR-29:
  title: The invoicing period cannot end before it starts
  meaning: >-
    For the header cac:InvoicePeriod (BG-14), cbc:EndDate (BT-74) must fall on or after
    cbc:StartDate (BT-73). A one-day period is fine, and nothing is compared when either date is
    left out. Both values are cast to dates, so text that is not a valid date causes an evaluation
    error rather than an ordinary failure. Periods on lines are taken by BR-30.
  fix: >-
    Correct or swap the two header dates. Typical causes are day and month being transposed, or a
    period running over New Year whose end date kept the old year.
  example: |
    <cac:InvoicePeriod>
      <cbc:StartDate>2025-12-01</cbc:StartDate>
      <cbc:EndDate>2026-01-31</cbc:EndDate>
    </cac:InvoicePeriod>

BR-30:
  title: A line period cannot end before it starts
  meaning: >-
    In a cac:InvoicePeriod inside an invoice or credit note line (BG-26), cbc:StartDate (BT-134) may
    not come after cbc:EndDate (BT-135). Equal dates pass, as does a period with only one date. Each
    line is judged in isolation; fitting inside the header period is a Peppol matter
    (PEPPOL-EN16931-R110 and PEPPOL-EN16931-R111).
  fix: >-
    Put the earlier date in cbc:StartDate on the line reported. Watch for pro-rata subscription
    lines where the end is computed as the day before the next billing date, which lands ahead of
    the start when a plan is changed on its first day.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="MON">1</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">49.00</cbc:LineExtensionAmount>
      <cac:InvoicePeriod>
        <cbc:StartDate>2026-02-01</cbc:StartDate>
        <cbc:EndDate>2026-02-28</cbc:EndDate>
      </cac:InvoicePeriod>
      <cac:Item>
        <cbc:Name>Hosting, February</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">49.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-31:
  title: A header allowance needs an amount
  meaning: >-
    Covers each cac:AllowanceCharge directly under the root whose cbc:ChargeIndicator is false (or
    0), and requires a cbc:Amount (BT-92) in it. A percentage with a base amount does not suffice,
    as the validator will not work the discount out. The sign and size of the amount are not tested.
  fix: >-
    Calculate the discount excluding VAT and write it as a positive cbc:Amount, between
    cbc:MultiplierFactorNumeric and cbc:BaseAmount if those are used. Discounts stored only as a
    percentage are the usual origin.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Loyalty discount</cbc:AllowanceChargeReason>
      <cbc:MultiplierFactorNumeric>5</cbc:MultiplierFactorNumeric>
      <cbc:Amount currencyID="EUR">40.00</cbc:Amount>
      <cbc:BaseAmount currencyID="EUR">800.00</cbc:BaseAmount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-32:
  title: A header allowance needs a VAT category
  meaning: >-
    A root-level cac:AllowanceCharge with indicator false must have cac:TaxCategory/cbc:ID (BT-95),
    and that category's cac:TaxScheme/cbc:ID must read VAT once trimmed and upper-cased. A category
    code without the scheme, or under another scheme such as GST, is treated as missing. Allowances
    on lines are exempt because they take the line's category.
  fix: >-
    Add cac:TaxCategory with the code, the rate and the VAT scheme of the goods being discounted. A
    discount on the whole order that spans several rates has to be split into one allowance for each
    category and rate.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Order discount, standard rate</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">30.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Order discount, reduced rate</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">10.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>9</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-33:
  title: A header allowance needs a reason
  meaning: >-
    Every document-wide discount (root-level cac:AllowanceCharge, indicator false) must include
    cbc:AllowanceChargeReason (BT-97) or cbc:AllowanceChargeReasonCode (BT-98). The mere existence
    of one of them is enough, even if it is empty. BR-CO-21 has an identical test, so the two are
    always reported as a pair.
  fix: >-
    Describe the discount in a few words in cbc:AllowanceChargeReason, after the indicator. Systems
    that hold the discount as a bare number on the order have no label to export, so supply a
    default text.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Spring promotion</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">25.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>20</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-36:
  title: A header charge needs an amount
  meaning: >-
    A cac:AllowanceCharge that is a child of the root and has cbc:ChargeIndicator true (or 1) must
    contain cbc:Amount (BT-99), the surcharge before VAT. Any value passes, including 0.00. Stating
    the figure only in cbc:ChargeTotalAmount in the totals does not meet the requirement.
  fix: >-
    Put the net cost of the freight, packing or other fee in cbc:Amount with its currencyID. If a
    template always emits a shipping block and leaves the amount off when delivery is free, omit the
    whole block in that case.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReasonCode>FC</cbc:AllowanceChargeReasonCode>
      <cbc:AllowanceChargeReason>Freight</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">18.50</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-37:
  title: A header charge needs a VAT category
  meaning: >-
    For root-level charges (cbc:ChargeIndicator true) the test seeks cac:TaxCategory/cbc:ID (BT-102)
    in a category whose cac:TaxScheme/cbc:ID is VAT, ignoring case and surrounding spaces. It
    applies even to a charge that bears no VAT. cac:ClassifiedTaxCategory, the element used on
    items, is not recognised here.
  fix: >-
    Add cac:TaxCategory as the last part of the charge, with cbc:ID, cbc:Percent where the category
    has a rate, and cac:TaxScheme. Shipping is often kept outside the product tax table and so has
    no category; it generally follows the VAT treatment of the goods.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Courier delivery</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">12.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>19</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-38:
  title: A header charge needs a reason
  meaning: >-
    A surcharge on the document as a whole (root-level cac:AllowanceCharge, indicator true) has to
    say what it is for, through cbc:AllowanceChargeReason (BT-104), cbc:AllowanceChargeReasonCode
    (BT-105) or the two together. The content is not read. The same condition is asserted again as
    BR-CO-22.
  fix: >-
    Name the fee in cbc:AllowanceChargeReason, for example "Small order fee". The error tends to
    arise when assorted extras are merged into one unlabelled amount; send each as its own labelled
    charge.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Small order fee</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">7.50</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-41:
  title: A line allowance needs an amount
  meaning: >-
    A cac:AllowanceCharge with indicator false placed directly in an invoice or credit note line
    must have cbc:Amount (BT-136). The amount is the reduction for the entire line, not per unit. A
    discount nested in cac:Price is a different construct and is not matched by this rule.
  fix: >-
    Convert the line's discount percentage into money, write it to cbc:Amount and make sure the line
    net amount is already reduced by it. In the example, 10 chairs at 50.00 less 50.00 give 450.00.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">10</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">450.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReasonCode>95</cbc:AllowanceChargeReasonCode>
        <cbc:MultiplierFactorNumeric>10</cbc:MultiplierFactorNumeric>
        <cbc:Amount currencyID="EUR">50.00</cbc:Amount>
        <cbc:BaseAmount currencyID="EUR">500.00</cbc:BaseAmount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Office chair</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">50.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-42:
  title: A line allowance needs a reason
  meaning: >-
    Each discount attached to a line (cac:AllowanceCharge, indicator false, child of the line) needs
    either cbc:AllowanceChargeReason (BT-139) or cbc:AllowanceChargeReasonCode (BT-140) to exist.
    The line's cbc:Note is not a substitute, and price discounts inside cac:Price need no reason.
    BR-CO-23 repeats this test exactly.
  fix: >-
    Add a short text such as "Volume discount" in cbc:AllowanceChargeReason. A discount column on
    the order line rarely comes with a description, which is why exporters leave it out.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">100</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">280.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReason>Volume discount</cbc:AllowanceChargeReason>
        <cbc:Amount currencyID="EUR">20.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Safety gloves</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">3.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-43:
  title: A line charge needs an amount
  meaning: >-
    Where a line has a cac:AllowanceCharge child with cbc:ChargeIndicator true, that child must hold
    cbc:Amount (BT-141). cbc:PerUnitAmount, or a percentage and base, will not do. Only existence is
    checked here; the amount feeds the line's net value and not the header total of charges.
  fix: >-
    State the full surcharge for the line, excluding VAT, in cbc:Amount and include it in
    cbc:LineExtensionAmount. A fee held per unit has to be multiplied by the quantity first, as with
    the 4 x 1.50 in the example.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">4</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">326.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReason>Recycling fee</cbc:AllowanceChargeReason>
        <cbc:Amount currencyID="EUR">6.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Car battery</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">80.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-44:
  title: A line charge needs a reason
  meaning: >-
    A surcharge within a line (indicator true) must have cbc:AllowanceChargeReason (BT-144) or
    cbc:AllowanceChargeReasonCode (BT-145). The official message speaks of an allowance code, which
    is a slip: the rule matches charges only, and their codes come from UNTDID 7161. It always fails
    together with BR-CO-24.
  fix: >-
    Say what the extra cost is in cbc:AllowanceChargeReason, between the indicator and the amount.
    If the entry was meant as a discount, the indicator is the wrong way round as well and should be
    false.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">105.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReason>Cutting to size</cbc:AllowanceChargeReason>
        <cbc:Amount currencyID="EUR">15.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Oak shelf</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">45.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-45:
  title: Each VAT subtotal needs its taxable amount
  meaning: >-
    Every cac:TaxSubtotal in a cac:TaxTotal must include cbc:TaxableAmount (BT-116), the net base
    for that category and rate. This holds for exempt, zero-rated and out-of-scope subtotals too.
    The figure itself is verified by the rule for the category concerned, such as BR-S-08.
  fix: >-
    Open the subtotal with cbc:TaxableAmount: the lines in that category and rate, plus the matching
    header charges, less the matching header allowances. The element is optional in plain UBL, and
    exporters that track only the tax per rate skip it.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">105.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">500.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">105.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

BR-46:
  title: Each VAT subtotal needs its tax amount
  meaning: >-
    cbc:TaxAmount (BT-117) must be a child of each cac:TaxSubtotal. The cbc:TaxAmount one level up,
    in cac:TaxTotal, is the overall VAT (BT-110) and does not cover for it, even with a single
    subtotal. Categories on which no VAT is due still need the element.
  fix: >-
    Add cbc:TaxAmount after cbc:TaxableAmount in the subtotal, using 0.00 for zero-rated, exempt or
    reverse-charge supplies. Look for serialiser settings that treat zero as "no value".
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">0.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">320.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">0.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>Z</cbc:ID>
          <cbc:Percent>0</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

BR-47:
  title: Each VAT subtotal needs a category code
  meaning: >-
    In each cac:TaxSubtotal there must be a cac:TaxCategory that has both a cbc:ID (BT-118) and a
    cac:TaxScheme/cbc:ID equal to VAT, with case and outer whitespace disregarded. The rule
    therefore fails on a perfectly good code if the scheme is absent or carries a local name such as
    TVA or MwSt. Which codes are allowed is checked by BR-CL-17.
  fix: >-
    Give the subtotal's cac:TaxCategory a UNTDID 5305 code such as S, Z, E or AE, and set the scheme
    identifier to VAT whatever the tax is called locally. A rate alone does not identify the
    category.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">38.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">200.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">38.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>19</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

BR-48:
  title: Each VAT subtotal needs a rate, unless its category is O
  meaning: >-
    The VAT-scheme cac:TaxCategory of each cac:TaxSubtotal must contain cbc:Percent (BT-119). The
    sole exception is category code O (outside the scope of VAT), matched after trimming and in
    upper case only. Exempt, reverse-charge, export and intra-community subtotals are not excused. A
    category whose scheme is not VAT fails even with a rate.
  fix: >-
    Add cbc:Percent after the category's cbc:ID, written as 21 for 21%. Use 0 for categories Z, E,
    AE, G and K; these are where the rate normally goes missing, because the source holds null for
    it.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">21.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">100.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">21.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">60.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">0.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>Z</cbc:ID>
          <cbc:Percent>0</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

BR-49:
  title: Payment instructions need a payment means code
  meaning: >-
    Each cac:PaymentMeans (BG-16) must have a cbc:PaymentMeansCode (BT-81). The group as a whole is
    optional as far as this rule goes, so a document without it passes. The element's value is
    checked against UNTDID 4461 by BR-CL-16 and is not read here.
  fix: >-
    Add the code at the top of the group: 30 for a bank transfer, 58 for a SEPA transfer, 59 for
    SEPA direct debit, 48 for a card or 10 for cash. Exporters that write bank details without
    recording a payment method run into this.
  example: |
    <cac:PaymentMeans>
      <cbc:PaymentMeansCode>10</cbc:PaymentMeansCode>
    </cac:PaymentMeans>

BR-50:
  title: A bank account block for a transfer needs the account number
  meaning: >-
    Applies to cac:PayeeFinancialAccount when the enclosing cac:PaymentMeans has code 30 or 58, and
    requires non-blank text in its cbc:ID (BT-84). The code is matched without trimming, so a padded
    code escapes this rule. No IBAN format or checksum test is made. If the account element is
    absent altogether, only BR-61 fires.
  fix: >-
    Put the IBAN or domestic account number in cbc:ID as the first child of
    cac:PayeeFinancialAccount. Often the account name or BIC is filled in while the number is blank,
    or the IBAN has been placed in the branch's cbc:ID, which is meant for the BIC.
  example: |
    <cac:PaymentMeans>
      <cbc:PaymentMeansCode>30</cbc:PaymentMeansCode>
      <cac:PayeeFinancialAccount>
        <cbc:ID>GB33BUKB20201555555555</cbc:ID>
        <cbc:Name>Larkmoor Tooling Ltd</cbc:Name>
      </cac:PayeeFinancialAccount>
    </cac:PaymentMeans>

BR-51:
  title: Show only a few digits of a payment card number
  meaning: >-
    A warning, not a fatal error. cac:PaymentMeans/cac:CardAccount/cbc:PrimaryAccountNumberID
    (BT-87) may be at most 10 characters long after whitespace is normalised. The test counts
    characters and not digits, so asterisks and inner spaces count: a masked number kept at its full
    16 characters triggers it although it reveals little. The limit reflects showing no more than
    six leading and four trailing digits.
  fix: >-
    Send just the final four digits, without masking characters. The usual cause is passing on the
    payment provider's display string unchanged. If a complete card number reached the invoice,
    remove it at the source as well.
  example: |
    <cac:PaymentMeans>
      <cbc:PaymentMeansCode>48</cbc:PaymentMeansCode>
      <cac:CardAccount>
        <cbc:PrimaryAccountNumberID>4242</cbc:PrimaryAccountNumberID>
        <cbc:NetworkID>VISA</cbc:NetworkID>
      </cac:CardAccount>
    </cac:PaymentMeans>

BR-52:
  title: Each additional document reference needs an identifier
  meaning: >-
    Every cac:AdditionalDocumentReference must have a non-blank cbc:ID (BT-122). An attachment's
    file name, URL or description does not replace it. The context has no filter on
    cbc:DocumentTypeCode, so the rule also covers invoiced object references (130) and a credit
    note's project reference (50), which share the element.
  fix: >-
    Start the reference with cbc:ID, using the supporting document's number or, failing that, its
    file name. This is most often seen when a PDF is attached automatically and nobody assigns it an
    identifier.
  example: |
    <cac:AdditionalDocumentReference>
      <cbc:ID>TS-2026-09</cbc:ID>
      <cbc:DocumentDescription>Timesheet</cbc:DocumentDescription>
      <cac:Attachment>
        <cac:ExternalReference>
          <cbc:URI>https://example.com/timesheets/TS-2026-09.pdf</cbc:URI>
        </cac:ExternalReference>
      </cac:Attachment>
    </cac:AdditionalDocumentReference>

BR-53:
  title: A VAT accounting currency needs a VAT total in that currency
  meaning: >-
    If cbc:TaxCurrencyCode (BT-6) is given, some cac:TaxTotal/cbc:TaxAmount must have a currencyID
    exactly equal to it; that amount is BT-111. The match is sensitive to case and whitespace. No
    exchange rate is checked. A tax currency identical to the document currency is satisfied by the
    ordinary VAT total, though PEPPOL-EN16931-R005 forbids that.
  fix: >-
    Add a second cac:TaxTotal holding only cbc:TaxAmount, with the VAT converted to the accounting
    currency. If VAT does not have to be reported in another currency, delete cbc:TaxCurrencyCode,
    which is frequently filled in from company settings regardless.
  example: |
    <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
    <cbc:TaxCurrencyCode>SEK</cbc:TaxCurrencyCode>
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">250.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">1000.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">250.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>25</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="SEK">2800.00</cbc:TaxAmount>
    </cac:TaxTotal>

BR-54:
  title: An item property needs both a name and a value
  meaning: >-
    Each cac:AdditionalItemProperty (BG-32) must have a cbc:Name (BT-160) and a cbc:Value (BT-161).
    Empty elements get through, since only existence is tested. Other UBL ways of giving the value,
    such as cbc:ValueQuantity or cbc:ListValue, are not accepted.
  fix: >-
    Write each attribute as a name and value pair, with numbers and their units as text in
    cbc:Value. Skip properties that have no value for this product; exporting every catalogue
    attribute whether set or not is what normally breaks the rule.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">5</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">210.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Work jacket</cbc:Name>
        <cac:AdditionalItemProperty>
          <cbc:Name>Colour</cbc:Name>
          <cbc:Value>Navy</cbc:Value>
        </cac:AdditionalItemProperty>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">42.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-55:
  title: A billing reference must give the earlier invoice number
  meaning: >-
    Every cac:BillingReference (BG-3) needs cac:InvoiceDocumentReference/cbc:ID (BT-25). Other
    children, cac:CreditNoteDocumentReference among them, do not count, and an issue date alone is
    insufficient. The rule neither obliges a credit note to have a billing reference nor checks that
    the text is non-blank.
  fix: >-
    Put the number of the invoice being corrected, credited or followed up in cbc:ID, using one
    cac:BillingReference for each. When there is no earlier invoice, leave the group out instead of
    emitting its shell.
  example: |
    <cac:BillingReference>
      <cac:InvoiceDocumentReference>
        <cbc:ID>INV-2026-0087</cbc:ID>
        <cbc:IssueDate>2026-01-19</cbc:IssueDate>
      </cac:InvoiceDocumentReference>
    </cac:BillingReference>

BR-56:
  title: A tax representative needs a VAT number
  meaning: >-
    cac:TaxRepresentativeParty must contain a cac:PartyTaxScheme with a cbc:CompanyID (BT-63) and
    with cac:TaxScheme/cbc:ID reading VAT in any letter case. A number under another scheme or in
    cac:PartyLegalEntity is not seen, and the seller having its own VAT number makes no difference.
    The country prefix is BR-CO-09's concern.
  fix: >-
    Add cac:PartyTaxScheme after the representative's address, giving the representative's VAT
    number and the VAT scheme. Check whether that number was mistakenly put on the supplier party
    instead.
  example: |
    <cac:TaxRepresentativeParty>
      <cac:PartyName>
        <cbc:Name>Scheldemond Tax Agents NV</cbc:Name>
      </cac:PartyName>
      <cac:PostalAddress>
        <cac:Country>
          <cbc:IdentificationCode>BE</cbc:IdentificationCode>
        </cac:Country>
      </cac:PostalAddress>
      <cac:PartyTaxScheme>
        <cbc:CompanyID>BE0123456749</cbc:CompanyID>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:PartyTaxScheme>
    </cac:TaxRepresentativeParty>

BR-57:
  title: A delivery address needs a country code
  meaning: >-
    Any cac:Delivery/cac:DeliveryLocation/cac:Address (BG-15) must include
    cac:Country/cbc:IdentificationCode (BT-80). In contrast to the seller and buyer country rules,
    this one tests existence only, so an empty code passes here and fails BR-CL-14. A delivery with
    just a date or a location identifier has no address and is not affected.
  fix: >-
    Append cac:Country with the destination's two-letter code to the delivery address, or remove
    cac:Address if you have no address to give. Ship-to records frequently omit the country when it
    is the same as the buyer's.
  example: |
    <cac:Delivery>
      <cac:DeliveryLocation>
        <cac:Address>
          <cbc:StreetName>Dock Road 3</cbc:StreetName>
          <cbc:CityName>Cork</cbc:CityName>
          <cac:Country>
            <cbc:IdentificationCode>IE</cbc:IdentificationCode>
          </cac:Country>
        </cac:Address>
      </cac:DeliveryLocation>
    </cac:Delivery>

BR-61:
  title: Payment by credit transfer needs an account to pay into
  meaning: >-
    When the trimmed cbc:PaymentMeansCode is 30 (credit transfer) or 58 (SEPA credit transfer), the
    same cac:PaymentMeans must have cac:PayeeFinancialAccount/cbc:ID (BT-84). Only those two codes
    trigger it; related ones such as 31 or 42 do not. Each payment means is checked separately, and
    an empty cbc:ID passes here but not BR-50.
  fix: >-
    Add cac:PayeeFinancialAccount with the receiving account number, or change the code if payment
    is not by transfer. A default code of 30 combined with no bank account in the seller's settings
    is the classic cause, especially on credit notes.
  example: |
    <cac:PaymentMeans>
      <cbc:PaymentMeansCode>58</cbc:PaymentMeansCode>
      <cbc:PaymentID>INV-2026-0142</cbc:PaymentID>
      <cac:PayeeFinancialAccount>
        <cbc:ID>DE89370400440532013000</cbc:ID>
      </cac:PayeeFinancialAccount>
    </cac:PaymentMeans>

BR-62:
  title: The seller's electronic address needs a scheme
  meaning: >-
    If the supplier party has a cbc:EndpointID (BT-34), that element must carry a schemeID attribute
    telling the reader what sort of identifier it is. The attribute's value is left to BR-CL-25.
    This rule does not demand the endpoint itself; Peppol does so in PEPPOL-EN16931-R020.
  fix: >-
    Set schemeID to the Electronic Address Scheme code for the seller's identifier, such as 0088 for
    a GLN or 0208 for a Belgian enterprise number. A Peppol participant ID written as "0088:number"
    must be split, with the part before the colon moved into the attribute.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cbc:EndpointID schemeID="0088">2000000000008</cbc:EndpointID>
      </cac:Party>
    </cac:AccountingSupplierParty>

BR-63:
  title: The buyer's electronic address needs a scheme
  meaning: >-
    Matches cbc:EndpointID (BT-49) under cac:AccountingCustomerParty/cac:Party and asks whether a
    schemeID attribute exists on it. The attribute name is case-sensitive, so schemeId or
    schemeAgencyID will not do, while an empty schemeID passes this particular test. A buyer with no
    endpoint is not checked.
  fix: >-
    Add the scheme code under which the customer is registered to receive invoices, for example 0192
    for a Norwegian organisation number or 9930 for a German VAT number. Customer records often
    store the address without its scheme, so ask the buyer or look it up.
  example: |
    <cac:AccountingCustomerParty>
      <cac:Party>
        <cbc:EndpointID schemeID="9930">DE987654321</cbc:EndpointID>
      </cac:Party>
    </cac:AccountingCustomerParty>

BR-64:
  title: A standard item identifier needs a scheme
  meaning: >-
    cac:Item/cac:StandardItemIdentification/cbc:ID (BT-157) on an invoice or credit note line must
    have a schemeID attribute. BR-CL-21 then checks that attribute against the ISO 6523 ICD list.
    The seller's and buyer's own article numbers live in other elements and need no scheme.
  fix: >-
    For a GTIN or EAN barcode number add schemeID="0160". If the value is really an internal stock
    code, which is a frequent mix-up, move it to cac:SellersItemIdentification.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">12</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">78.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Ground coffee, 500 g</cbc:Name>
        <cac:StandardItemIdentification>
          <cbc:ID schemeID="0160">2000000000022</cbc:ID>
        </cac:StandardItemIdentification>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">6.50</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-65:
  title: An item classification code must name its list
  meaning: >-
    Each cac:CommodityClassification/cbc:ItemClassificationCode (BT-158) in a line's item needs a
    listID attribute. The official message calls this a scheme identifier, but an attribute named
    schemeID does not satisfy the test. listVersionID is optional, and the listID value is checked
    against UNTDID 7143 by BR-CL-13.
  fix: >-
    Add listID with the code for the classification system: STI for CPV, TST for UNSPSC or HS for
    the Harmonised System. Developers commonly copy the schemeID pattern from the identifier
    elements, so rename that attribute if it is there.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">1</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">900.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Laptop</cbc:Name>
        <cac:CommodityClassification>
          <cbc:ItemClassificationCode listID="STI">30213100</cbc:ItemClassificationCode>
        </cac:CommodityClassification>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">900.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>
