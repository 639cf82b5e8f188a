# These explanations are model-written and checked against each rule's test.

PEPPOL-EN16931-R001:
  title: Peppol documents need a profile identifier
  meaning: >-
    The root of an Invoice or CreditNote must have a cbc:ProfileID (BT-23), which names the Peppol
    business process. EN 16931 treats it as optional. This test is for existence only and the value
    is examined by PEPPOL-EN16931-R007, so a missing element raises both.
  fix: >-
    Insert cbc:ProfileID between cbc:CustomizationID and cbc:ID; for ordinary billing the value is
    urn:fdc:peppol.eu:2017:poacc:billing:01:1.0. Files produced for plain EN 16931 and then sent
    over Peppol commonly lack it.
  example: |
    <cbc:CustomizationID>urn:cen.eu:en16931:2017#compliant#urn:fdc:peppol.eu:2017:poacc:billing:3.0</cbc:CustomizationID>
    <cbc:ProfileID>urn:fdc:peppol.eu:2017:poacc:billing:01:1.0</cbc:ProfileID>
    <cbc:ID>INV-2026-0203</cbc:ID>

PEPPOL-EN16931-R002:
  title: Only one header note, except between German parties
  meaning: >-
    Counts cbc:Note (BT-22) elements directly under the root and allows at most one. The limit is
    lifted when the seller's and the buyer's postal addresses both have country code DE, trimmed and
    in any case; VAT prefixes are not used for that decision. Notes in lines or in cac:PaymentTerms
    are not included in the count.
  fix: >-
    Join the texts into a single cbc:Note, with line breaks if needed, and move payment conditions
    to cac:PaymentTerms. EN 16931 permits repeated notes, so exporters often write one per paragraph
    or footer field.
  example: |
    <cbc:Note>Goods remain our property until paid for. Returns are accepted within 30 days.</cbc:Note>

PEPPOL-EN16931-R003:
  title: Give a buyer reference or an order number
  meaning: >-
    At least one of cbc:BuyerReference (BT-10) and cac:OrderReference/cbc:ID (BT-13) has to exist at
    the top level, in credit notes as well. Having both is fine. A sales order number, contract
    reference or order line reference is no substitute. An empty element satisfies this test but is
    rejected by PEPPOL-EN16931-R008.
  fix: >-
    Ask the customer for their purchase order number or the reference they use to route invoices
    internally, and send it in the matching element. The error is typical of sales made without an
    order, where both fields were left blank.
  example: |
    <cbc:BuyerReference>DEPT-4410</cbc:BuyerReference>
    <cac:OrderReference>
      <cbc:ID>PO-77821</cbc:ID>
    </cac:OrderReference>

PEPPOL-EN16931-R004:
  title: The customisation identifier must be the Peppol Billing 3 one
  meaning: >-
    After whitespace is trimmed, cbc:CustomizationID (BT-24) must begin with
    urn:cen.eu:en16931:2017#compliant#urn:fdc:peppol.eu:2017:poacc:billing:3.0, in exactly that
    case. It is a prefix test and not the equality that the message suggests, so national extensions
    that append further segments pass. The bare EN 16931 identifier fails, as does a missing
    element.
  fix: >-
    Copy the identifier from the example character for character. If the document carries an
    XRechnung, PINT or older BIS identifier on purpose, it is being validated against the wrong rule
    set; otherwise switch the exporter to its Peppol BIS Billing 3 format.
  example: |
    <cbc:CustomizationID>urn:cen.eu:en16931:2017#compliant#urn:fdc:peppol.eu:2017:poacc:billing:3.0</cbc:CustomizationID>
    <cbc:ProfileID>urn:fdc:peppol.eu:2017:poacc:billing:01:1.0</cbc:ProfileID>

PEPPOL-EN16931-R005:
  title: The VAT currency must differ from the document currency
  meaning: >-
    Runs only if cbc:TaxCurrencyCode (BT-6) is present, and fails when its trimmed text is the same
    as that of cbc:DocumentCurrencyCode (BT-5). The element exists to signal that VAT is accounted
    for in a second currency, so repeating the first one is an error rather than harmless
    duplication.
  fix: >-
    Remove cbc:TaxCurrencyCode when you invoice in the currency you report VAT in, together with any
    extra cac:TaxTotal that was added for it. Mappings that always write the company's home currency
    there work for foreign invoices and break on domestic ones.
  example: |
    <cbc:DocumentCurrencyCode>USD</cbc:DocumentCurrencyCode>
    <cbc:TaxCurrencyCode>EUR</cbc:TaxCurrencyCode>

PEPPOL-EN16931-R007:
  title: The profile identifier must follow the Peppol billing pattern
  meaning: >-
    cbc:ProfileID (BT-23) is trimmed and searched for urn:fdc:peppol.eu:2017:poacc:billing: followed
    by two digits and :1.0. Any two digits are accepted, whether or not such a process exists. The
    regular expression is case-sensitive but not anchored, so extra text around the URN is
    tolerated. With no cbc:ProfileID the process is classed as unknown and the rule fails.
  fix: >-
    Use the value in the example unless you have agreed another process with the receiver. Frequent
    slips are a one-digit process number, an ending of 3.0 borrowed from the customisation
    identifier, and a legacy urn:www.cenbii.eu profile.
  example: |
    <cbc:ProfileID>urn:fdc:peppol.eu:2017:poacc:billing:01:1.0</cbc:ProfileID>

PEPPOL-EN16931-R008:
  title: Empty elements are not allowed
  meaning: >-
    Any element, anywhere in the document, that has no child elements and no text other than
    whitespace is an error. Attributes do not save it, and nor does a comment inside. The context
    selects only such elements and the test is false(), so there is one finding for each. In a nest
    of empty wrappers only the innermost is reported. Empty attribute values are not covered.
  fix: >-
    Give the element at the reported location a value or leave it out, then remove any parent that
    has become empty as a result. Templates that print every optional tag, and serialisers that turn
    null into a self-closing tag, are the cause. The contact in the example has no telephone number,
    so that element is simply absent.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:Contact>
          <cbc:Name>Accounts receivable</cbc:Name>
          <cbc:ElectronicMail>billing@example.com</cbc:ElectronicMail>
        </cac:Contact>
      </cac:Party>
    </cac:AccountingSupplierParty>

PEPPOL-EN16931-R010:
  title: The buyer needs a Peppol electronic address
  meaning: >-
    cac:AccountingCustomerParty/cac:Party must have a cbc:EndpointID (BT-49), the identifier at
    which the customer receives documents. An email address in cac:Contact, a
    cac:PartyIdentification or the receiver given in the transport envelope does not replace it. The
    test does not find out whether the address is registered on the network.
  fix: >-
    Make cbc:EndpointID the first child of the customer's cac:Party, with the schemeID that BR-63
    requires. Usually the customer record has no Peppol ID yet; obtain it from the buyer or the
    Peppol Directory.
  example: |
    <cac:AccountingCustomerParty>
      <cac:Party>
        <cbc:EndpointID schemeID="0088">2000000000015</cbc:EndpointID>
        <cac:PartyLegalEntity>
          <cbc:RegistrationName>Quillhaven Retail BV</cbc:RegistrationName>
        </cac:PartyLegalEntity>
      </cac:Party>
    </cac:AccountingCustomerParty>

PEPPOL-EN16931-R020:
  title: The seller needs a Peppol electronic address
  meaning: >-
    Requires cbc:EndpointID (BT-34) inside cac:AccountingSupplierParty/cac:Party, although EN 16931
    leaves it optional. It identifies the sender and is where responses to the invoice can be
    directed. Only the element's presence matters to this rule; its scheme is handled by BR-62 and
    PEPPOL-EN16931-CL008.
  fix: >-
    Add your own participant identifier, with its schemeID, at the start of the supplier's
    cac:Party. Senders often assume that the access point fills it in, or that it is unnecessary
    because they never receive documents; it has to be in the invoice itself.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cbc:EndpointID schemeID="0208">0123456749</cbc:EndpointID>
        <cac:PartyLegalEntity>
          <cbc:RegistrationName>Zilverbeek Supplies NV</cbc:RegistrationName>
        </cac:PartyLegalEntity>
      </cac:Party>
    </cac:AccountingSupplierParty>

PEPPOL-EN16931-R040:
  title: A percentage allowance or charge must match its amount
  meaning: >-
    For a cac:AllowanceCharge on the header or on a line that has both cbc:MultiplierFactorNumeric
    and cbc:BaseAmount, cbc:Amount must be within 0.02, inclusive, of base x factor / 100. The
    product is not rounded before comparing, signs matter, and a missing amount is taken as 0.
    Entries with neither element pass, and discounts inside cac:Price are not covered.
  fix: >-
    Write the factor as a percentage: 2.5 means 2.5%, and sending 0.025 is the classic mistake. If
    the percentage was derived from a fixed amount and rounded, give it more decimals or drop both
    it and the base. With successive discounts, state the base that each was really applied to.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Framework discount</cbc:AllowanceChargeReason>
      <cbc:MultiplierFactorNumeric>2.5</cbc:MultiplierFactorNumeric>
      <cbc:Amount currencyID="EUR">31.00</cbc:Amount>
      <cbc:BaseAmount currencyID="EUR">1240.00</cbc:BaseAmount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

PEPPOL-EN16931-R041:
  title: A percentage needs the base amount it applies to
  meaning: >-
    Selects header and line cac:AllowanceCharge elements that have cbc:MultiplierFactorNumeric but
    no cbc:BaseAmount (BT-93, BT-100, BT-137 or BT-142), and fails every one of them. The base is
    never assumed from the line or document total. While an element is caught here,
    PEPPOL-EN16931-R040 and PEPPOL-EN16931-R043 are not evaluated for it, so they may surface after
    the repair.
  fix: >-
    Add cbc:BaseAmount after cbc:Amount, holding the sum on which the percentage was calculated, or
    delete the percentage and send the amount alone. Source systems commonly keep the rate and the
    result but not the base.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Fuel surcharge</cbc:AllowanceChargeReason>
      <cbc:MultiplierFactorNumeric>4</cbc:MultiplierFactorNumeric>
      <cbc:Amount currencyID="EUR">24.00</cbc:Amount>
      <cbc:BaseAmount currencyID="EUR">600.00</cbc:BaseAmount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

PEPPOL-EN16931-R042:
  title: A base amount needs the percentage applied to it
  meaning: >-
    An allowance or charge directly under the root or a line fails outright if it has cbc:BaseAmount
    without cbc:MultiplierFactorNumeric (BT-94, BT-101, BT-138 or BT-143); the context picks out
    only that faulty combination. The cac:AllowanceCharge within cac:Price is exempt, since its base
    amount is the gross price and takes no percentage.
  fix: >-
    For a fixed-sum discount or fee, remove cbc:BaseAmount, which exporters often fill with the
    subtotal by habit. For a proportional one, add cbc:MultiplierFactorNumeric before cbc:Amount so
    that the three figures agree.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">340.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReason>Clearance</cbc:AllowanceChargeReason>
        <cbc:MultiplierFactorNumeric>15</cbc:MultiplierFactorNumeric>
        <cbc:Amount currencyID="EUR">60.00</cbc:Amount>
        <cbc:BaseAmount currencyID="EUR">400.00</cbc:BaseAmount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Filing cabinet</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">200.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R043:
  title: Write the charge indicator as true or false
  meaning: >-
    On header and line cac:AllowanceCharge elements, the trimmed text of cbc:ChargeIndicator must be
    the lower-case word true or false. The values 1 and 0 are legal XML Schema booleans and the EN
    16931 rules understand them, but they fail here, as does a missing indicator. On a line they
    also make PEPPOL-EN16931-R120 overlook the amount.
  fix: >-
    Output true for a charge and false for an allowance. Look at how your language or database
    prints booleans: 1, 0, True and FALSE all need converting before they are written.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Web order discount</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">10.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Postage</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">4.95</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

PEPPOL-EN16931-R044:
  title: A price can carry a discount but not a surcharge
  meaning: >-
    In cac:Price/cac:AllowanceCharge, cbc:ChargeIndicator must read false once trimmed. The group
    exists only to show the discount (BT-147) that leads from gross price to net price. The
    comparison is textual, so 0 is refused along with true and an absent indicator.
  fix: >-
    If the entry is a discount, spell the indicator false. If it is a mark-up, either fold it into
    cbc:PriceAmount or move it to a cac:AllowanceCharge directly under the line, with a reason and
    the amount for the whole quantity.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">6</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">162.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>LED panel</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">27.00</cbc:PriceAmount>
        <cac:AllowanceCharge>
          <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
          <cbc:Amount currencyID="EUR">3.00</cbc:Amount>
          <cbc:BaseAmount currencyID="EUR">30.00</cbc:BaseAmount>
        </cac:AllowanceCharge>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R046:
  title: Net price must be gross price less the price discount
  meaning: >-
    When cac:Price/cac:AllowanceCharge has a cbc:BaseAmount (gross price, BT-148), cbc:PriceAmount
    (BT-146) must equal it minus cbc:Amount (BT-147). The decimal comparison is exact, with no
    rounding and none of the 0.02 slack found in other Peppol calculations. A gross price without
    cbc:Amount fails; a discount without a gross price is not checked.
  fix: >-
    Derive one of the three figures from the other two, keeping all decimals, as prices are not
    limited to two. Rounding the net price and the discount separately is the main cause. Also make
    sure the discount is per unit of price and not for the whole line.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="MTR">40</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">339.66</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Copper pipe</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">8.4915</cbc:PriceAmount>
        <cac:AllowanceCharge>
          <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
          <cbc:Amount currencyID="EUR">1.4985</cbc:Amount>
          <cbc:BaseAmount currencyID="EUR">9.99</cbc:BaseAmount>
        </cac:AllowanceCharge>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R051:
  title: Amounts must all be in the document currency
  meaning: >-
    The currencyID of prices, line amounts, allowance and charge amounts and bases, VAT subtotals
    and all monetary totals must be identical to cbc:DocumentCurrencyCode (BT-5). Neither side is
    trimmed or upper-cased, and a missing attribute fails. The one amount left out is cbc:TaxAmount
    in a cac:TaxTotal without subtotals, which carries VAT in the accounting currency (BT-111). Each
    offending amount is reported separately.
  fix: >-
    Convert the amount to the document currency and label it accordingly. Look for a hard-coded
    currencyID, prices copied from a foreign price list, or subtotals added to the
    accounting-currency tax total. If every amount is flagged, the fault is in
    cbc:DocumentCurrencyCode itself, possibly stray whitespace.
  example: |
    <cbc:DocumentCurrencyCode>GBP</cbc:DocumentCurrencyCode>
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">3</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="GBP">54.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Tea chest</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="GBP">18.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R053:
  title: Exactly one tax total must hold the VAT breakdown
  meaning: >-
    Counts the root-level cac:TaxTotal elements that contain a cac:TaxSubtotal and requires the
    count to be 1. Having none fails just as having two does. That one element may hold any number
    of subtotals, and a further tax total without subtotals is governed by PEPPOL-EN16931-R054.
  fix: >-
    Gather all subtotals into one cac:TaxTotal whose cbc:TaxAmount is their sum. The usual faults
    are a loop that opens a new tax total for each rate, and a breakdown repeated in the accounting
    currency.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">83.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">400.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">76.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>19</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">100.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">7.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>7</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

PEPPOL-EN16931-R054:
  title: A tax total without subtotals goes with a tax currency
  meaning: >-
    The number of root-level cac:TaxTotal elements with no cac:TaxSubtotal must be 1 if
    cbc:TaxCurrencyCode (BT-6) exists and 0 if it does not. The second half is absent from the
    message: a bare tax total fails in a document that declares no tax currency. The currency of
    that total is not looked at here; see BR-53.
  fix: >-
    With a tax currency, send one additional cac:TaxTotal containing nothing but the converted
    cbc:TaxAmount (BT-111). Without one, delete the bare tax total or, if it is your only one, add
    its subtotals. Often the code and the extra total are produced under different conditions in the
    exporter.
  example: |
    <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
    <cbc:TaxCurrencyCode>DKK</cbc:TaxCurrencyCode>
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">100.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">400.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">100.00</cbc:TaxAmount>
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
      <cbc:TaxAmount currencyID="DKK">746.00</cbc:TaxAmount>
    </cac:TaxTotal>

PEPPOL-EN16931-R055:
  title: VAT totals in the two currencies must have the same sign
  meaning: >-
    With cbc:TaxCurrencyCode present, the VAT total in the document currency (BT-110) and the one in
    the tax currency (BT-111) must both be zero or above, or both be zero or below. Zero is thus
    compatible with either sign. The amounts are located by currencyID, so the rule also fails when
    one of them is missing or mislabelled, even though no sign is wrong.
  fix: >-
    Convert the signed VAT total so that a negative amount stays negative. Corrections and credit
    notes trip over this when the accounting-currency figure is read from the ledger with a debit or
    credit sign. If the signs already agree, check both currencyID attributes.
  example: |
    <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
    <cbc:TaxCurrencyCode>NOK</cbc:TaxCurrencyCode>
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">-50.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">-200.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">-50.00</cbc:TaxAmount>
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
      <cbc:TaxAmount currencyID="NOK">-580.00</cbc:TaxAmount>
    </cac:TaxTotal>

PEPPOL-EN16931-R061:
  title: Direct debit needs a mandate reference
  meaning: >-
    A cac:PaymentMeans whose trimmed code is 49 (direct debit) or 59 (SEPA direct debit) must
    contain cac:PaymentMandate/cbc:ID (BT-89). cbc:PaymentID is the remittance reference and does
    not count. The debited account (BT-91) and the creditor identifier (BT-90) are not demanded by
    this rule.
  fix: >-
    Add cac:PaymentMandate with the reference of the mandate that the customer signed. It is often
    held by the bank or payment provider and never reaches the invoicing system. If the customer
    pays by transfer instead, change the code to 30 or 58 and give your account.
  example: |
    <cac:PaymentMeans>
      <cbc:PaymentMeansCode>59</cbc:PaymentMeansCode>
      <cac:PaymentMandate>
        <cbc:ID>MND-2025-0318</cbc:ID>
        <cac:PayerFinancialAccount>
          <cbc:ID>NL91ABNA0417164300</cbc:ID>
        </cac:PayerFinancialAccount>
      </cac:PaymentMandate>
    </cac:PaymentMeans>

PEPPOL-EN16931-R080:
  title: A credit note can refer to one project at most
  meaning: >-
    Applies to CreditNote documents only. They have no cac:ProjectReference in UBL 2.1, so the
    project (BT-11) is carried in a cac:AdditionalDocumentReference with cbc:DocumentTypeCode 50,
    and no more than one such reference may stand under the root. The code is matched exactly,
    without trimming. References with another code or none are not counted.
  fix: >-
    Keep a single reference of type 50. When crediting invoices from several projects, issue a
    credit note per project or mention the others in a note. Check too that ordinary attachments are
    not being stamped with code 50.
  example: |
    <cbc:CreditNoteTypeCode>381</cbc:CreditNoteTypeCode>
    <cac:AdditionalDocumentReference>
      <cbc:ID>PRJ-2026-014</cbc:ID>
      <cbc:DocumentTypeCode>50</cbc:DocumentTypeCode>
    </cac:AdditionalDocumentReference>

PEPPOL-EN16931-R100:
  title: A line can have one document reference at most
  meaning: >-
    Each invoice or credit note line may have no more than one cac:DocumentReference, the element
    that carries the invoiced object identifier (BT-128), such as a meter or subscription number.
    All of them are counted, whatever their type code. cac:OrderLineReference is a different element
    and is unaffected.
  fix: >-
    Split the line so that each object is billed separately, or keep the main identifier and list
    the rest as cac:AdditionalItemProperty entries. Writing one reference for every serial number on
    a line is a common way to exceed the limit.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="KWH">500</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">125.00</cbc:LineExtensionAmount>
      <cac:DocumentReference>
        <cbc:ID>METER-558201</cbc:ID>
        <cbc:DocumentTypeCode>130</cbc:DocumentTypeCode>
      </cac:DocumentReference>
      <cac:Item>
        <cbc:Name>Electricity</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">0.25</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R101:
  title: A line's document reference must have type code 130
  meaning: >-
    If a line has a cac:DocumentReference, it must include cbc:DocumentTypeCode with the exact text
    130, marking it as an invoiced object identifier (BT-128). Omitting the code fails, and so does
    whitespace around it. Should a line have several references, one with 130 is enough for this
    test, though PEPPOL-EN16931-R100 then objects.
  fix: >-
    Add the type code after cbc:ID when the reference identifies the thing being billed. Delivery
    notes, contracts and attachments are often put here by mistake; move them to
    cac:DespatchDocumentReference, cac:ContractDocumentReference or cac:AdditionalDocumentReference
    in the header.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="MON">1</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">19.00</cbc:LineExtensionAmount>
      <cac:DocumentReference>
        <cbc:ID>SUB-90417</cbc:ID>
        <cbc:DocumentTypeCode>130</cbc:DocumentTypeCode>
      </cac:DocumentReference>
      <cac:Item>
        <cbc:Name>Mobile subscription</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">19.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R110:
  title: A line period cannot start before the header period
  meaning: >-
    Where the header cac:InvoicePeriod has a cbc:StartDate (BT-73), every line period's
    cbc:StartDate (BT-134) must be that day or later. Only the two start dates are compared, so a
    line that starts after the header period has ended still passes this rule. If either start date
    is absent, nothing is tested.
  fix: >-
    Move the header start back to the earliest start on any line, or leave the header period out and
    rely on the line periods. Usage billed in arrears alongside the current month's fee is the
    typical case.
  example: |
    <cac:InvoicePeriod>
      <cbc:StartDate>2026-05-01</cbc:StartDate>
      <cbc:EndDate>2026-05-31</cbc:EndDate>
    </cac:InvoicePeriod>
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="DAY">10</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">300.00</cbc:LineExtensionAmount>
      <cac:InvoicePeriod>
        <cbc:StartDate>2026-05-01</cbc:StartDate>
        <cbc:EndDate>2026-05-10</cbc:EndDate>
      </cac:InvoicePeriod>
      <cac:Item>
        <cbc:Name>Scaffold hire</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">30.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R111:
  title: A line period cannot end after the header period
  meaning: >-
    A line's cac:InvoicePeriod/cbc:EndDate (BT-135) may be no later than the cbc:EndDate of the
    document's own period (BT-74); the same day is allowed. The check needs both end dates to exist,
    so open-ended periods escape it. It does not notice a line that ended before the header period
    began.
  fix: >-
    Extend the header end date to the latest line end, or correct the line. Look for annual items
    billed in advance on a monthly invoice, and for exclusive end dates that give the first day of
    the next month instead of the last day of this one.
  example: |
    <cac:InvoicePeriod>
      <cbc:StartDate>2026-07-01</cbc:StartDate>
      <cbc:EndDate>2026-09-30</cbc:EndDate>
    </cac:InvoicePeriod>
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="MON">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">170.00</cbc:LineExtensionAmount>
      <cac:InvoicePeriod>
        <cbc:StartDate>2026-08-01</cbc:StartDate>
        <cbc:EndDate>2026-09-30</cbc:EndDate>
      </cac:InvoicePeriod>
      <cac:Item>
        <cbc:Name>Storage unit rental</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">85.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R120:
  title: Line net amount must follow from quantity and price
  meaning: >-
    cbc:LineExtensionAmount (BT-131) must be within 0.02, inclusive, of quantity x (cbc:PriceAmount
    / cbc:BaseQuantity) plus the line's charges minus its allowances. The charge and allowance sums
    are each rounded to two decimals; the product is not. A missing quantity counts as 1, a missing
    or zero base quantity as 1, and a missing price or line amount as 0. Credit notes use
    cbc:CreditedQuantity. Only indicators spelt true or false are picked up, and a discount inside
    cac:Price is not subtracted, as the price is already net of it.
  fix: >-
    Send the unit price excluding VAT and with enough decimals, since a price rounded to cents goes
    wrong over large quantities. State cbc:BaseQuantity for prices per 100 or 1000, and show any
    discount contained in the line amount as a line allowance. In the example, 2500 x (4.80 / 100) +
    5.00 - 12.00 = 113.00.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2500</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">113.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReason>Repacking</cbc:AllowanceChargeReason>
        <cbc:Amount currencyID="EUR">5.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReason>Bulk discount</cbc:AllowanceChargeReason>
        <cbc:Amount currencyID="EUR">12.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Wood screw</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">4.80</cbc:PriceAmount>
        <cbc:BaseQuantity unitCode="C62">100</cbc:BaseQuantity>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R121:
  title: The price base quantity must be greater than zero
  meaning: >-
    cac:Price/cbc:BaseQuantity (BT-149) is the number of units that the price buys. It is optional,
    but when a line has it the value must be strictly positive; fractions such as 0.5 are fine.
    PEPPOL-EN16931-R120 quietly treats a zero as 1, so the line arithmetic can pass while this rule
    fails.
  fix: >-
    Omit cbc:BaseQuantity or set it to 1 for a price per single unit. A zero generally comes from an
    unset numeric field, and a negative from copying the invoiced quantity of a return line into it.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">3000</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">96.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Envelope</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">32.00</cbc:PriceAmount>
        <cbc:BaseQuantity unitCode="C62">1000</cbc:BaseQuantity>
      </cac:Price>
    </cac:InvoiceLine>

PEPPOL-EN16931-R130:
  title: Price and quantity must use the same unit
  meaning: >-
    If cac:Price/cbc:BaseQuantity has a unitCode (BT-150), it must be exactly the unitCode (BT-130)
    of the line's cbc:InvoicedQuantity, or cbc:CreditedQuantity in a credit note. No conversion is
    attempted, and near synonyms such as C62, H87 and EA count as different. The rule is skipped
    when the base quantity has no unit, and passes when the line has no quantity.
  fix: >-
    Express the base quantity in the unit being invoiced: a price per tonne on a line in kilograms
    becomes a base quantity of 1000 KGM. A fixed default unit on the price, or selling by the box
    while pricing by the piece, is what usually causes the mismatch.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="KGM">2500</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">105.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Washed sand</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">42.00</cbc:PriceAmount>
        <cbc:BaseQuantity unitCode="KGM">1000</cbc:BaseQuantity>
      </cac:Price>
    </cac:InvoiceLine>
