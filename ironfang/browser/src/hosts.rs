//! The advertising and tracking hosts that are blocked unless the settings name others.

pub(crate) const AD_HOSTS: &str = "
    2mdn.net 33across.com 3lift.com adform.net adnxs.com adroll.com ads-twitter.com
    ads.linkedin.com adsafeprotected.com adservice.google.com adsrvr.org advertising.com
    amazon-adsystem.com amplitude.com analytics.tiktok.com bat.bing.com bidswitch.net bluekai.com
    buysellads.com carbonads.com carbonads.net casalemedia.com chartbeat.com clarity.ms
    connect.facebook.net crazyegg.com criteo.com criteo.net crwdcntrl.net ct.pinterest.com
    demdex.net doubleclick.net doubleverify.com everesttech.net fullstory.com google-analytics.com
    googleadservices.com googlesyndication.com googletagmanager.com googletagservices.com
    gumgum.com heapanalytics.com hotjar.com hs-analytics.net id5-sync.com indexww.com lijit.com
    mathtag.com mc.yandex.ru media.net mgid.com mixpanel.com moatads.com mouseflow.com
    nr-data.net omtrdc.net openx.net outbrain.com permutive.com popads.net pubmatic.com
    quantserve.com revcontent.com rlcdn.com rubiconproject.com scorecardresearch.com segment.io
    serving-sys.com sharethrough.com smartadserver.com snap.licdn.com taboola.com teads.tv
    yieldmo.com";

/// Whether `host` is `domain` or one of its subdomains.
pub(crate) fn is_within(host: &str, domain: &str) -> bool {
    let rest = host.trim_end_matches('.').strip_suffix(domain);
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
