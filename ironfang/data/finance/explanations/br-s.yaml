# These explanations are model-written and checked against each rule's test.

BR-S-01:
  title: Category S must appear in both the details and the breakdown
  meaning: >-
    Checks in both directions, which is more than the message says. If any cac:ClassifiedTaxCategory
    or any cac:AllowanceCharge/cac:TaxCategory has code S, the root-level cac:TaxTotal needs a
    subtotal with code S; and if none has, there must be no S subtotal. Codes are trimmed but
    case-sensitive. Rates and tax schemes are disregarded, so a single S subtotal satisfies it
    however many rates are used.
  fix: >-
    Build the breakdown from the categories actually present on lines, allowances and charges. Add
    the missing S subtotal, or remove one that nothing refers to, such as a zero row printed for
    every configured rate. A standard-rated delivery charge on otherwise exempt goods is easily
    overlooked.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">18.90</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">90.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">18.90</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">90.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Wall clock</cbc:Name>
        <cac:ClassifiedTaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:ClassifiedTaxCategory>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">45.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-S-02:
  title: Standard-rated lines require the seller's tax number
  meaning: >-
    Once any cac:ClassifiedTaxCategory has code S, the document needs either a
    cac:PartyTaxScheme/cbc:CompanyID on the seller, under any scheme (BT-31 or BT-32), or one under
    the VAT scheme on cac:TaxRepresentativeParty (BT-63). There is a trap: at least one of the S
    categories must also have cac:TaxScheme/cbc:ID set to VAT, otherwise the rule fails even though
    the seller's number is there.
  fix: >-
    Add cac:PartyTaxScheme with the VAT number to the supplier party; a number given only as
    cbc:EndpointID or in cac:PartyLegalEntity is not found. If it is already in place, check the tax
    scheme on the lines. A seller that is not registered for VAT should not be using category S.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PartyTaxScheme>
          <cbc:CompanyID>NL123456789B01</cbc:CompanyID>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:PartyTaxScheme>
      </cac:Party>
    </cac:AccountingSupplierParty>
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">4</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">100.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Bicycle lock</cbc:Name>
        <cac:ClassifiedTaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:ClassifiedTaxCategory>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">25.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-S-03:
  title: A standard-rated allowance requires the seller's tax number
  meaning: >-
    Triggered by a cac:AllowanceCharge with indicator false whose cac:TaxCategory is S under the VAT
    scheme. The search covers the whole document, so a line allowance that carries a tax category
    sets it off too. It is then satisfied by any cbc:CompanyID in the seller's cac:PartyTaxScheme
    (BT-31, BT-32) or by the VAT number of a tax representative (BT-63).
  fix: >-
    Supply the seller's VAT or tax registration number. If the lines are not standard-rated and this
    is reported without BR-S-02, the discount has probably picked up S as a default; give it the
    category of the goods it reduces.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PartyTaxScheme>
          <cbc:CompanyID>FR12345678901</cbc:CompanyID>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:PartyTaxScheme>
      </cac:Party>
    </cac:AccountingSupplierParty>
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Trade discount</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">45.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>20</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-S-04:
  title: A standard-rated charge requires the seller's tax number
  meaning: >-
    When a charge (cac:AllowanceCharge, indicator true, at any depth) has VAT category S (BT-102),
    somebody on the selling side must be identified for tax: the supplier through
    cac:PartyTaxScheme/cbc:CompanyID with any scheme, or its tax representative through a VAT-scheme
    number. The buyer's VAT number is of no help, and the identifier only has to exist.
  fix: >-
    Include the seller's cac:PartyTaxScheme, or the representative's where one accounts for the VAT.
    Businesses outside the VAT system usually meet this rule because shipping is hard-wired to
    category S; change the charge's category in that case.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PartyTaxScheme>
          <cbc:CompanyID>SE123456789701</cbc:CompanyID>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:PartyTaxScheme>
      </cac:Party>
    </cac:AccountingSupplierParty>
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Express shipping</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">22.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>25</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-S-05:
  title: A standard-rated line needs a rate above zero
  meaning: >-
    On a line whose cac:Item/cac:ClassifiedTaxCategory has code S and the VAT scheme, cbc:Percent
    (BT-152) must be a number greater than 0. A missing rate fails just as 0 does. Any positive
    value passes, as it is not compared with a country's real rates; reduced rates also use category
    S.
  fix: >-
    Enter the rate that applies to the item. If no VAT is charged, the category is what is wrong:
    use Z, E, AE, K, G or O according to the reason. Exporters that label every line S and vary only
    the percentage cause most of these failures.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">5</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">60.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Paperback book</cbc:Name>
        <cac:ClassifiedTaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>7</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:ClassifiedTaxCategory>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">12.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-S-06:
  title: A standard-rated allowance needs a rate above zero
  meaning: >-
    The cac:TaxCategory of an allowance (indicator false) with code S under the VAT scheme must have
    a positive cbc:Percent (BT-96); zero, negative and absent all fail. Although described as a
    document-level rule, its context matches any cac:AllowanceCharge, including one in a line if it
    has been given a tax category.
  fix: >-
    Copy the rate of the lines being discounted into the allowance's cbc:Percent. People often put 0
    on the assumption that a discount bears no VAT, but it lowers the taxable amount at a particular
    rate. The discount percentage itself goes in cbc:MultiplierFactorNumeric.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Introductory discount</cbc:AllowanceChargeReason>
      <cbc:MultiplierFactorNumeric>3</cbc:MultiplierFactorNumeric>
      <cbc:Amount currencyID="EUR">12.00</cbc:Amount>
      <cbc:BaseAmount currencyID="EUR">400.00</cbc:BaseAmount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>23</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-S-07:
  title: A standard-rated charge needs a rate above zero
  meaning: >-
    Looks at cac:TaxCategory in a cac:AllowanceCharge with indicator true. If the trimmed code is S
    and the scheme is VAT, cbc:Percent (BT-103) has to be present and exceed zero. The rate need not
    match that of any line, and the rule applies even when the charge amount is 0.00.
  fix: >-
    State the VAT rate levied on the fee and make sure the breakdown has a subtotal for that rate.
    Free or untaxed shipping exported as S at 0% is the usual offender: remove a nil charge, or
    assign the category that explains why no VAT applies.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Handling</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">16.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>22</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-S-08:
  title: The taxable amount for each S rate must match its lines
  meaning: >-
    For each VAT subtotal with code S, cbc:TaxableAmount (BT-116) is compared with the net amounts
    of the S lines at the same rate, plus root-level S charges, minus root-level S allowances at
    that rate. The difference must be under 1.00, so this is not an exact match. Rates are compared
    as numbers (21 equals 21.00). Some line, allowance or charge must use the rate, so an unused
    subtotal fails even at 0.00. A subtotal with no cbc:Percent passes unchecked. One loophole:
    where an allowance or charge has the rate, a base equal to the header charges less allowances,
    with the lines left out, is also accepted.
  fix: >-
    Group lines and header allowances and charges by rate, and write exactly one S subtotal for each
    group. Usual causes are a header discount or freight left out of the base, two subtotals for the
    same rate (one per internal tax code), or a subtotal for a rate that nothing uses. In the
    example, 500.00 - 50.00 = 450.00.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Project discount</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">50.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>20</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">90.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">450.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">90.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>20</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">500.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Workbench</cbc:Name>
        <cac:ClassifiedTaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>20</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:ClassifiedTaxCategory>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">250.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-S-09:
  title: Standard-rate VAT must be the base times the rate
  meaning: >-
    In a subtotal with category S and the VAT scheme, the expected tax is cbc:TaxableAmount (BT-116)
    x cbc:Percent (BT-119) / 100, taken to the nearest hundredth. cbc:TaxAmount (BT-117) passes if
    it is less than one whole currency unit away; a gap of exactly 1.00 fails. Signs are stripped
    from both amounts before comparing. A missing rate, base or tax amount fails. It overlaps with
    BR-CO-17, and the two are generally reported together.
  fix: >-
    Recalculate the subtotal's tax from its own base and rate, then update the VAT total and gross
    total to suit. Large gaps point to tax worked out before a header discount, a base that already
    includes VAT, or lines of different rates merged into one subtotal.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">158.33</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">833.33</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">158.33</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>19</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

BR-S-10:
  title: A standard-rated subtotal cannot give an exemption reason
  meaning: >-
    The cac:TaxCategory of a root-level VAT subtotal with code S must contain neither
    cbc:TaxExemptionReasonCode (BT-121) nor cbc:TaxExemptionReason (BT-120). The elements are
    forbidden outright, so an empty one or a text like "N/A" fails. Subtotals of other categories in
    the same document may keep their reasons.
  fix: >-
    Delete both elements from the S subtotal and move any general tax remark to cbc:Note. On mixed
    invoices the exemption wording is often copied to every subtotal, when it belongs only on the
    exempt one, as shown here.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">63.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">300.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">63.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">80.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">0.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>E</cbc:ID>
          <cbc:Percent>0</cbc:Percent>
          <cbc:TaxExemptionReason>Exempt insurance service</cbc:TaxExemptionReason>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>
