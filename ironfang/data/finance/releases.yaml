# The Schematron files that rules.jsonl is derived from, and that the explanations were checked against.

# Both dates are those of the Peppol release.
published_on: 2025-05-21
valid_from: 2025-08-25

en16931:
  release: "1.3.16"
  file: EN16931-UBL-validation-preprocessed.sch
  sha256: "268d4f7a2688676695e6c69cba6fba69a6802604fee12cb544a6b30ff09555a3"
  licence: EUPL-1.2
  source_url: https://github.com/ConnectingEurope/eInvoicing-EN16931/blob/validation-1.3.16/ubl/schematron/preprocessed/EN16931-UBL-validation-preprocessed.sch

peppol:
  release: "3.0.19"
  file: PEPPOL-EN16931-UBL.sch
  sha256: "2840f5158f7bbdbf3b3f5d2ea391b9ac9e649e1fdbba8502bd8c15ec52924f23"
  licence: NOASSERTION
  source_url: https://github.com/OpenPEPPOL/peppol-bis-invoice-3/blob/v3.0.19/rules/sch/PEPPOL-EN16931-UBL.sch
