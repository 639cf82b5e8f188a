# These explanations are model-written and checked against each rule's test.

BR-CO-03:
  title: Give the VAT point as a date or as a code, not both
  meaning: >-
    Fails only when the root has cbc:TaxPointDate (BT-7) and the header cac:InvoicePeriod has a
    cbc:DescriptionCode (BT-8), which is where UBL keeps the coded form of the tax point. Either one
    alone, or neither, is fine. Presence is what counts, so an empty element still clashes. Start
    and end dates in the period may accompany a tax point date.
  fix: >-
    Keep cbc:TaxPointDate if the date is known and delete cbc:DescriptionCode; otherwise keep the
    code (3 issue date, 35 delivery date, 432 date paid) and delete the date. A template with a
    fixed code that later gained a date field is the usual history.
  example: |
    <cbc:TaxPointDate>2026-02-28</cbc:TaxPointDate>
    <cac:InvoicePeriod>
      <cbc:StartDate>2026-02-01</cbc:StartDate>
      <cbc:EndDate>2026-02-28</cbc:EndDate>
    </cac:InvoicePeriod>

BR-CO-04:
  title: Every line needs a VAT category
  meaning: >-
    Each line must have cac:Item/cac:ClassifiedTaxCategory/cbc:ID (BT-151) in a category whose
    cac:TaxScheme/cbc:ID is VAT after trimming and upper-casing. Leaving out the scheme makes the
    code invisible to the test. Tax details placed in a cac:TaxTotal on the line are ignored. The
    code's value is not examined here.
  fix: >-
    Add cac:ClassifiedTaxCategory to the item, with code, rate and VAT scheme. Untaxed lines need
    one as well (Z, E, AE, K, G or O as appropriate, with no rate for O); products that have no tax
    code assigned are where this normally comes from.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">64.00</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Cable reel</cbc:Name>
        <cac:ClassifiedTaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:ClassifiedTaxCategory>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">32.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-CO-05:
  title: Header allowance code and text should agree (not enforced)
  meaning: >-
    The intention is that on a root-level allowance, cbc:AllowanceChargeReasonCode (BT-98) and
    cbc:AllowanceChargeReason (BT-97) describe the same discount. The UBL test is simply true(),
    because software cannot judge free text against a code, so the official Schematron never reports
    this rule.
  fix: >-
    No change is needed to pass validation. If a receiver cites this id, it comes from their own
    check or a manual review: choose the UNTDID 5189 code that fits the wording, or send only one of
    the two.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReasonCode>95</cbc:AllowanceChargeReasonCode>
      <cbc:AllowanceChargeReason>Discount</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">15.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-CO-06:
  title: Header charge code and text should agree (not enforced)
  meaning: >-
    A document-wide charge that has both a reason code (BT-105) and a reason text (BT-104) is
    supposed to mean one thing by them. In UBL the assertion on root-level cac:AllowanceCharge with
    indicator true is the constant true(), so even a freight code beside the text "Insurance"
    passes.
  fix: >-
    This rule cannot be why the official validator rejected a file, so read the other findings. For
    the sake of the buyer's bookkeeping, avoid hard-coding a single UNTDID 7161 code for all
    surcharges and derive code and text from the same charge type.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReasonCode>FC</cbc:AllowanceChargeReasonCode>
      <cbc:AllowanceChargeReason>Freight service</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">35.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>20</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-CO-07:
  title: Line allowance code and text should agree (not enforced)
  meaning: >-
    Matches allowances that sit directly in an invoice or credit note line, where the code (BT-140)
    and the wording (BT-139) ought to name the same kind of reduction. Its test is true() and
    nothing is compared. The checks that do bite on these elements are BR-42 for presence and
    BR-CL-19 for the code list.
  fix: >-
    Should a trading partner raise it, look at the discounted line and bring
    cbc:AllowanceChargeReason into line with cbc:AllowanceChargeReasonCode. The two drift apart when
    users can edit the text while the code stays at its default.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">20</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">150.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReasonCode>100</cbc:AllowanceChargeReasonCode>
        <cbc:AllowanceChargeReason>Special rebate</cbc:AllowanceChargeReason>
        <cbc:Amount currencyID="EUR">10.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Floor tile</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">8.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-CO-08:
  title: Line charge code and text should agree (not enforced)
  meaning: >-
    A placeholder for the requirement that a line surcharge's cbc:AllowanceChargeReasonCode (BT-145)
    and cbc:AllowanceChargeReason (BT-144) be consistent. It is attached to line-level
    cac:AllowanceCharge with indicator true, but asserts true(), so no document can fail it. An
    invalid code is reported by BR-CL-20.
  fix: >-
    Nothing has to be altered for the Schematron. To honour the standard's intent, take the code
    from the charge list UNTDID 7161, not the numeric allowance list, and word the text to match, as
    with ABL for additional packaging.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">3</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">222.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReasonCode>ABL</cbc:AllowanceChargeReasonCode>
        <cbc:AllowanceChargeReason>Additional packaging</cbc:AllowanceChargeReason>
        <cbc:Amount currencyID="EUR">12.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Glass panel</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">70.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-CO-09:
  title: VAT numbers must start with a country prefix
  meaning: >-
    For every cac:PartyTaxScheme whose scheme is VAT, whichever party it belongs to (BT-31, BT-48,
    BT-63), the first two characters of cbc:CompanyID are looked up in a list of upper-case ISO
    country codes extended with EL (Greece), XI (Northern Ireland) and 1A (Kosovo). The value is not
    trimmed or upper-cased, so "de" fails, as do UK and EU. The lookup is a substring search, which
    lets through a missing or empty number and one with a space before its first letter. The rest of
    the number is not validated.
  fix: >-
    Prefix the number with the issuing country in capitals, such as DE123456789 or GB123456789.
    Domestic records are often stored as digits alone. A tax reference of the seller that is not a
    VAT number (BT-32) belongs under a scheme identifier other than VAT.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PartyTaxScheme>
          <cbc:CompanyID>DE123456789</cbc:CompanyID>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:PartyTaxScheme>
      </cac:Party>
    </cac:AccountingSupplierParty>
    <cac:AccountingCustomerParty>
      <cac:Party>
        <cac:PartyTaxScheme>
          <cbc:CompanyID>EL123456789</cbc:CompanyID>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:PartyTaxScheme>
      </cac:Party>
    </cac:AccountingCustomerParty>

BR-CO-10:
  title: The line total must equal the lines added up
  meaning: >-
    cbc:LineExtensionAmount in cac:LegalMonetaryTotal (BT-106) must equal the sum of
    cbc:LineExtensionAmount (BT-131) over all invoice or credit note lines. The sum is rounded once
    to two decimals, halves going towards positive infinity, and compared as a decimal with no
    tolerance: one cent out fails. Negative lines reduce the sum, and header allowances and charges
    play no part.
  fix: >-
    Round each line to two decimals first, then add up the values exactly as they appear in the XML.
    Differences nearly always come from totalling unrounded internal amounts, or from including
    freight or an order discount in this figure.
  example: |
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">149.97</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">149.97</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">181.46</cbc:TaxInclusiveAmount>
      <cbc:PayableAmount currencyID="EUR">181.46</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">3</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">99.99</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Keyboard</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">33.33</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>
    <cac:InvoiceLine>
      <cbc:ID>2</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">49.98</cbc:LineExtensionAmount>
      <cac:Item>
        <cbc:Name>Mouse</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">24.99</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-CO-11:
  title: The allowance total must equal the header allowances
  meaning: >-
    cbc:AllowanceTotalAmount (BT-107) is compared, without tolerance, to the cbc:Amount values
    (BT-92) of all root-level cac:AllowanceCharge elements with indicator false, summed and rounded
    to two decimals. It may be omitted only if there are no such allowances, so even an allowance of
    0.00 makes it compulsory. With none, a stated total must be zero. Line and price discounts are
    excluded.
  fix: >-
    Set cbc:AllowanceTotalAmount to the sum of the header discounts alone. Commonly line discounts
    have been counted in, although they are already inside the line amounts, or a total is given
    with no cac:AllowanceCharge to back it.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Contract discount</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">20.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>20</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Voucher</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">5.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>20</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">500.00</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">475.00</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">570.00</cbc:TaxInclusiveAmount>
      <cbc:AllowanceTotalAmount currencyID="EUR">25.00</cbc:AllowanceTotalAmount>
      <cbc:PayableAmount currencyID="EUR">570.00</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-CO-12:
  title: The charge total must equal the header charges
  meaning: >-
    Adds up cbc:Amount (BT-99) for the charges directly under the root (indicator true), rounds to
    two decimals and requires cbc:ChargeTotalAmount (BT-108) to be exactly that. The rule also
    passes when there is neither a total nor any header charge, or a total of zero and no charges.
    Surcharges inside lines are not counted, and allowances are not netted off.
  fix: >-
    List every fee included in cbc:ChargeTotalAmount as its own root-level cac:AllowanceCharge, net
    of VAT, and total those. Shipping that shows up only in the totals, or is totalled with its VAT
    included, accounts for most failures.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Shipping</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">14.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>25</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>Packing</cbc:AllowanceChargeReason>
      <cbc:Amount currencyID="EUR">6.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>25</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">300.00</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">320.00</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">400.00</cbc:TaxInclusiveAmount>
      <cbc:ChargeTotalAmount currencyID="EUR">20.00</cbc:ChargeTotalAmount>
      <cbc:PayableAmount currencyID="EUR">400.00</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-CO-13:
  title: Net total must be lines less allowances plus charges
  meaning: >-
    Works entirely inside cac:LegalMonetaryTotal: cbc:TaxExclusiveAmount (BT-109) must equal
    cbc:LineExtensionAmount (BT-106) minus cbc:AllowanceTotalAmount (BT-107) plus
    cbc:ChargeTotalAmount (BT-108). The actual lines are not read, despite the message. An absent
    allowance or charge total counts as zero. The result is rounded to two decimals (unless both are
    absent, when the two amounts are compared directly) and must match to the cent.
  fix: >-
    Recompute cbc:TaxExclusiveAmount from the other three totals. Look for a header discount
    deducted twice, an allowance total sent as a negative number, or a prepayment taken off here
    when it belongs in cbc:PrepaidAmount.
  example: |
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">1000.00</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">930.00</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">1125.30</cbc:TaxInclusiveAmount>
      <cbc:AllowanceTotalAmount currencyID="EUR">100.00</cbc:AllowanceTotalAmount>
      <cbc:ChargeTotalAmount currencyID="EUR">30.00</cbc:ChargeTotalAmount>
      <cbc:PayableAmount currencyID="EUR">1125.30</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-CO-14:
  title: Total VAT must equal the VAT subtotals added up
  meaning: >-
    In each root-level cac:TaxTotal that has subtotals, cbc:TaxAmount (BT-110) must be precisely the
    sum of the cac:TaxSubtotal/cbc:TaxAmount values (BT-117), rounded to two decimals. The leeway
    that BR-CO-17 gives each subtotal does not extend to this sum. A cac:TaxTotal with no subtotals,
    such as the one in the accounting currency, passes automatically.
  fix: >-
    Derive the VAT total by adding the subtotal amounts as written. A gap of a cent or two arises
    when the total is accumulated from VAT per line while the subtotals are calculated per rate.
    Afterwards, carry the new figure into the gross and payable totals.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">51.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">200.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">42.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">100.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">9.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>9</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

BR-CO-15:
  title: Gross total must be the net total plus VAT
  meaning: >-
    Two conditions. Exactly one root-level cac:TaxTotal/cbc:TaxAmount (BT-110) must have a
    currencyID identical to cbc:DocumentCurrencyCode, with no trimming or case folding. Then
    cbc:TaxInclusiveAmount (BT-112) must equal cbc:TaxExclusiveAmount (BT-109) plus that amount,
    rounded to two decimals, with no tolerance. Correct arithmetic therefore still fails if the VAT
    total is missing, repeated or in another currency. Without a document currency the rule passes
    unchecked.
  fix: >-
    Confirm that there is a single VAT total in the document currency, 0.00 if no VAT is due, and
    add it to the net total to get cbc:TaxInclusiveAmount. Keep cash rounding and advance payments
    out of this figure. Shops that price inclusive of VAT and work backwards often end up a cent
    adrift.
  example: |
    <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">152.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">800.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">152.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>19</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">800.00</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">800.00</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">952.00</cbc:TaxInclusiveAmount>
      <cbc:PayableAmount currencyID="EUR">952.00</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-CO-16:
  title: Amount to pay must be gross less prepaid plus rounding
  meaning: >-
    cbc:PayableAmount (BT-115) has to be cbc:TaxInclusiveAmount (BT-112) less cbc:PrepaidAmount
    (BT-113) plus cbc:PayableRoundingAmount (BT-114), the last two being optional. Differences are
    rounded to two decimals and the match must then be exact. With neither optional element, payable
    and gross must be the same number. The rounding amount may have either sign, and its size is not
    limited by this rule.
  fix: >-
    Declare whatever separates the gross total from the amount requested: deposits and payments
    received as a positive cbc:PrepaidAmount, cash rounding as cbc:PayableRoundingAmount (negative
    when rounding down). Sending the open balance of a part-paid invoice without the prepaid figure
    is the typical error.
  example: |
    <cac:LegalMonetaryTotal>
      <cbc:LineExtensionAmount currencyID="EUR">495.25</cbc:LineExtensionAmount>
      <cbc:TaxExclusiveAmount currencyID="EUR">495.25</cbc:TaxExclusiveAmount>
      <cbc:TaxInclusiveAmount currencyID="EUR">594.30</cbc:TaxInclusiveAmount>
      <cbc:PrepaidAmount currencyID="EUR">200.00</cbc:PrepaidAmount>
      <cbc:PayableRoundingAmount currencyID="EUR">-0.30</cbc:PayableRoundingAmount>
      <cbc:PayableAmount currencyID="EUR">394.00</cbc:PayableAmount>
    </cac:LegalMonetaryTotal>

BR-CO-17:
  title: VAT in each subtotal must follow from its base and rate
  meaning: >-
    For every cac:TaxSubtotal, cbc:TaxableAmount (BT-116) times cbc:Percent (BT-119) over 100 is
    rounded to two decimals, and cbc:TaxAmount (BT-117) must differ from that by less than 1.00.
    Both amounts are taken as absolute values, so a wrong sign goes unnoticed. If there is no rate
    under a VAT scheme, or the rate rounds to 0 as a whole number, the tax amount must itself round
    to 0. That includes real rates under 0.5%, for which a correctly calculated tax of 0.50 or more
    fails.
  fix: >-
    Calculate the tax once per subtotal from its taxable amount, instead of adding VAT rounded line
    by line, which can drift past the tolerance on long invoices. Make sure the rate is a percentage
    (21, not 0.21) and that the category has its VAT scheme.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">25.92</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">123.45</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">25.92</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>S</cbc:ID>
          <cbc:Percent>21</cbc:Percent>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

BR-CO-18:
  title: The document needs a VAT breakdown
  meaning: >-
    At least one cac:TaxSubtotal (BG-23) must exist in a cac:TaxTotal directly under the root. A tax
    total consisting of just cbc:TaxAmount is not enough, and tax totals inside lines are not
    counted. There is no exemption for documents without VAT or for sellers who are not registered.
  fix: >-
    Add a subtotal for each combination of VAT category and rate that the document uses. Exporters
    tend to skip the breakdown when the tax is nil; in that case send one with the relevant
    category, a tax amount of 0.00 and, where the category calls for it, an exemption reason.
  example: |
    <cac:TaxTotal>
      <cbc:TaxAmount currencyID="EUR">0.00</cbc:TaxAmount>
      <cac:TaxSubtotal>
        <cbc:TaxableAmount currencyID="EUR">640.00</cbc:TaxableAmount>
        <cbc:TaxAmount currencyID="EUR">0.00</cbc:TaxAmount>
        <cac:TaxCategory>
          <cbc:ID>E</cbc:ID>
          <cbc:Percent>0</cbc:Percent>
          <cbc:TaxExemptionReason>Exempt vocational training</cbc:TaxExemptionReason>
          <cac:TaxScheme>
            <cbc:ID>VAT</cbc:ID>
          </cac:TaxScheme>
        </cac:TaxCategory>
      </cac:TaxSubtotal>
    </cac:TaxTotal>

BR-CO-19:
  title: A header period cannot be left without content
  meaning: >-
    The document-level cac:InvoicePeriod (BG-14) must hold cbc:StartDate (BT-73), cbc:EndDate
    (BT-74) or cbc:DescriptionCode (BT-8). The third option goes beyond the message: UBL stores the
    VAT point code in this group, so a period with that code and no dates is valid. A free-text
    cbc:Description does not qualify.
  fix: >-
    Fill in one or both dates of the billing period, or drop cac:InvoicePeriod from the header.
    One-off sales rendered through a template that always writes the wrapper element are the common
    trigger.
  example: |
    <cac:InvoicePeriod>
      <cbc:StartDate>2026-04-01</cbc:StartDate>
      <cbc:EndDate>2026-06-30</cbc:EndDate>
    </cac:InvoicePeriod>

BR-CO-20:
  title: A line period needs at least one date
  meaning: >-
    A cac:InvoicePeriod on an invoice or credit note line (BG-26) passes when cbc:StartDate (BT-134)
    or cbc:EndDate (BT-135) exists; one is sufficient. Unlike the header period under BR-CO-19, it
    cannot get by with only a cbc:DescriptionCode. Dates from the header are not inherited.
  fix: >-
    Give the line the first or last day of the service it covers, and write no period on lines that
    have none. A label such as "March" in cbc:Description has to be turned into real dates.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">1</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">120.00</cbc:LineExtensionAmount>
      <cac:InvoicePeriod>
        <cbc:StartDate>2026-03-15</cbc:StartDate>
      </cac:InvoicePeriod>
      <cac:Item>
        <cbc:Name>Software licence activation</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">120.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-CO-21:
  title: Explain each header allowance with a code, a text or both
  meaning: >-
    A duplicate of BR-33 in context and test: a cac:AllowanceCharge under the root with indicator
    false fails if it has neither cbc:AllowanceChargeReasonCode (BT-98) nor
    cbc:AllowanceChargeReason (BT-97). A code with no text is entirely acceptable. Seeing both ids
    in a report means one fault, not two.
  fix: >-
    The smallest repair is a UNTDID 5189 code, such as 95 for a general discount, placed right after
    cbc:ChargeIndicator; that clears BR-33 too. Check whether an internal discount type failed to
    map to a code and was silently dropped.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReasonCode>95</cbc:AllowanceChargeReasonCode>
      <cbc:Amount currencyID="EUR">60.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>19</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-CO-22:
  title: Explain each header charge with a code, a text or both
  meaning: >-
    Fails a root-level cac:AllowanceCharge marked as a charge when cbc:AllowanceChargeReasonCode
    (BT-105) and cbc:AllowanceChargeReason (BT-104) are both absent. An empty element counts as
    present, although Peppol rejects it under PEPPOL-EN16931-R008. The test is the same as that of
    BR-38, so neither appears without the other.
  fix: >-
    Add a UNTDID 7161 code, for instance FC for freight or PC for packing, and optionally a text
    after it. Carriage taken from a dedicated shipping field tends to arrive with an amount and
    nothing else. One edit resolves BR-38 as well.
  example: |
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReasonCode>PC</cbc:AllowanceChargeReasonCode>
      <cbc:Amount currencyID="EUR">9.00</cbc:Amount>
      <cac:TaxCategory>
        <cbc:ID>S</cbc:ID>
        <cbc:Percent>21</cbc:Percent>
        <cac:TaxScheme>
          <cbc:ID>VAT</cbc:ID>
        </cac:TaxScheme>
      </cac:TaxCategory>
    </cac:AllowanceCharge>

BR-CO-23:
  title: Explain each line allowance with a code, a text or both
  meaning: >-
    The twin of BR-42. For each allowance (indicator false) that is a direct child of
    cac:InvoiceLine or cac:CreditNoteLine, at least one of cbc:AllowanceChargeReasonCode (BT-140)
    and cbc:AllowanceChargeReason (BT-139) has to be there. Several allowances on a line each need
    their own; a reason given at header level does not carry down.
  fix: >-
    Insert reason code 95, or a more specific UNTDID 5189 code, in every line discount that lacks
    one. If the reduction is only the gap between list price and agreed price, you can instead model
    it inside cac:Price, where no reason is asked for.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">8</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">228.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReasonCode>95</cbc:AllowanceChargeReasonCode>
        <cbc:Amount currencyID="EUR">12.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Paint, 5 litre tin</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">30.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-CO-24:
  title: Explain each line charge with a code, a text or both
  meaning: >-
    Restates BR-44: a charge (indicator true) directly inside a line is rejected if it contains no
    cbc:AllowanceChargeReasonCode (BT-145) and no cbc:AllowanceChargeReason (BT-144). The item's
    name or description is not taken as the explanation. Whether a supplied code is valid is not
    part of this test.
  fix: >-
    Label the surcharge with a UNTDID 7161 code or, if none fits, with text only. Add-on costs that
    the pricing engine applies automatically, such as packing or handling, often reach the export
    without any label.
  example: |
    <cac:InvoiceLine>
      <cbc:ID>1</cbc:ID>
      <cbc:InvoicedQuantity unitCode="C62">2</cbc:InvoicedQuantity>
      <cbc:LineExtensionAmount currencyID="EUR">198.00</cbc:LineExtensionAmount>
      <cac:AllowanceCharge>
        <cbc:ChargeIndicator>true</cbc:ChargeIndicator>
        <cbc:AllowanceChargeReasonCode>PC</cbc:AllowanceChargeReasonCode>
        <cbc:Amount currencyID="EUR">8.00</cbc:Amount>
      </cac:AllowanceCharge>
      <cac:Item>
        <cbc:Name>Ceramic basin</cbc:Name>
      </cac:Item>
      <cac:Price>
        <cbc:PriceAmount currencyID="EUR">95.00</cbc:PriceAmount>
      </cac:Price>
    </cac:InvoiceLine>

BR-CO-26:
  title: The seller needs at least one identifier
  meaning: >-
    cac:AccountingSupplierParty/cac:Party must have one of: cac:PartyIdentification/cbc:ID (BT-29),
    cac:PartyLegalEntity/cbc:CompanyID (BT-30), or cac:PartyTaxScheme/cbc:CompanyID under the VAT
    scheme (BT-31). A party identifier with schemeID SEPA is the direct debit creditor ID and is
    excluded. cbc:EndpointID and a tax number under a non-VAT scheme (BT-32) do not count either.
    Only existence is tested.
  fix: >-
    Add the seller's VAT number, company registration number or another identifier that the buyer
    knows it by. Sole traders and small businesses with no VAT number hit this most; for them, use a
    registration number or the supplier number in cac:PartyIdentification.
  example: |
    <cac:AccountingSupplierParty>
      <cac:Party>
        <cac:PartyLegalEntity>
          <cbc:RegistrationName>Fernbrook Joinery Ltd</cbc:RegistrationName>
          <cbc:CompanyID>01234567</cbc:CompanyID>
        </cac:PartyLegalEntity>
      </cac:Party>
    </cac:AccountingSupplierParty>
