"""A Thunderbird profile for one user of a test server."""

import json

# Thunderbird must talk to loopback only, and ask no questions.
_OFF = """
    app.update.enabled extensions.update.enabled extensions.getAddons.cache.enabled
    extensions.blocklist.enabled extensions.systemAddon.update.enabled toolkit.telemetry.enabled
    datareporting.policy.dataSubmissionEnabled datareporting.healthreport.uploadEnabled
    security.remote_settings.intermediates.enabled security.remote_settings.crlite_filters.enabled
    mailnews.start_page.enabled mail.inappnotifications.enabled mailnews.auto_config.guess.enabled
    mailnews.auto_config.fetchFromISP.enabled mailnews.auto_config.fetchFromExchange.enabled
    network.captive-portal-service.enabled network.connectivity-service.enabled
    dom.push.connection.enabled browser.region.update.enabled browser.search.update
    media.gmp-manager.updateEnabled browser.safebrowsing.malware.enabled
    browser.safebrowsing.phishing.enabled browser.safebrowsing.downloads.enabled
    browser.safebrowsing.blockedURIs.enabled network.manage-offline-status offline.autoDetect
    mail.shell.checkDefaultClient mail.biff.show_alert mail.biff.play_sound
    mailnews.database.global.indexer.enabled
"""
_BLANK = """
    toolkit.telemetry.server mailnews.auto_config_url mailnews.auto_config.addons_url
    browser.region.network.url media.gmp-manager.url
"""
QUIET = {
    **dict.fromkeys(_OFF.split(), False),
    **dict.fromkeys(_BLANK.split(), ""),
    "app.update.disabledForTesting": True,
    "network.dns.disablePrefetch": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "mailnews.start_page_override.mstone": "ignore",
    "mail.rights.version": 99,
    "security.OCSP.enabled": 0,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "offline.startup_state": 3,  # Offline, until it has the certificate and the password.
    "mailnews.mark_message_read.auto": False,
}
# Marionette would pretend that windows have the focus, and enable any add-on without asking.
AS_FOR_A_USER = {"focusmanager.testmode": False, "extensions.autoDisableScopes": 15}
SERVER = "mail.server.server1."
RULES = "ImapMail/127.0.0.1/msgFilterRules.dat"


def prefs_text(values):
    return "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in values.items())


def write_profile(folder, user, prefs=None):
    """A pref that is None is left out."""
    values = {
        "mail.accountmanager.accounts": "account1,account2",
        "mail.accountmanager.defaultaccount": "account1",
        "mail.accountmanager.localfoldersserver": "server2",
        "mail.account.account1.server": "server1",
        "mail.account.account1.identities": "id1",
        "mail.identity.id1.useremail": "me@example.org",
        "mail.identity.id1.valid": True,
        SERVER + "type": "imap",
        SERVER + "name": "me@example.org",
        SERVER + "hostname": "127.0.0.1",
        SERVER + "port": user.port,
        SERVER + "userName": user.name,
        SERVER + "socketType": 3,
        SERVER + "login_at_startup": False,
        SERVER + "directory-rel": "[ProfD]ImapMail/127.0.0.1",
        "mail.account.account2.server": "server2",
        "mail.server.server2.type": "none",
        "mail.server.server2.hostname": "Local Folders",
        "mail.server.server2.userName": "nobody",
    } | (prefs or {})
    (folder / RULES).parent.mkdir(parents=True)
    text = prefs_text({name: value for name, value in values.items() if value is not None})
    (folder / "prefs.js").write_text(text, encoding="utf-8")
    return folder
