// What a person does and sees in Thunderbird. It runs in Marionette's chrome context.

const load = path => ChromeUtils.importESModule(`resource://${path}.sys.mjs`);
const { MailServices } = load("/modules/MailServices");
const { AddonManager } = load("gre/modules/AddonManager");
const { setTimeout } = load("gre/modules/Timer");

const ADDON = "bridge@imapksvm.invalid";
const PATIENCE_MS = 40000;

const main = () => Services.wm.getMostRecentWindow("mail:3pane");
const tabmail = () => main()?.document.getElementById("tabmail");
const pane = () => tabmail()?.currentAbout3Pane;
const viewer = () => tabmail().currentAboutMessage;
const isListed = () => pane().dbViewWrapperListener.allMessagesLoaded;
const server = () => MailServices.accounts.getAccount("account1").incomingServer;

async function until(what, condition) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const result = await condition();
    if (result) {
      return result;
    }
    if (Date.now() > deadline) {
      throw new Error(`timed out waiting for ${what}`);
    }
    await new Promise(resolve => setTimeout(resolve, 10));
  }
}

const folderNamed = name =>
  until(name, () =>
    server().rootFolder.descendants.find(f => f.name.toLowerCase() == name.toLowerCase())
  );

async function refresh(name) {
  const folder = (await folderNamed(name)).QueryInterface(Ci.nsIMsgImapMailFolder);
  await new Promise(done => {
    folder.updateFolderWithListener(null, { OnStartRunningUrl() {}, OnStopRunningUrl: done });
    setTimeout(done, 2000); // An update of Thunderbird's own can displace our listener.
  });
  return folder;
}

const headerIn = (name, id) =>
  until(`${id} in ${name}`, async () => (await refresh(name)).msgDatabase.getMsgHdrForMessageID(id));

async function select(name, ...ids) {
  const headers = [];
  for (const id of ids) {
    headers.push(await headerIn(name, id));
  }
  const { folder } = headers[0];
  pane().displayFolder(folder.URI);
  await until(name, () => pane().gDBView?.msgFolder == folder && isListed());
  const rows = () => headers.map(header => pane().gDBView?.findIndexOfMsgHdr(header, true) ?? -1);
  await until("the rows", () => rows().every(row => row >= 0 && row < pane().gDBView.rowCount));
  pane().threadTree.selectedIndices = rows();
  if (ids.length == 1) {
    await until("the message", () => viewer()?.gMessage?.messageId == ids[0] && viewer().msgLoaded);
  }
}

const extension = () => WebExtensionPolicy.getByID(ADDON)?.extension;
const running = () =>
  until("the add-on to run", () => extension()?.backgroundState == "running" && extension());
const button = () => viewer().document.querySelector(`[data-extensionid="${ADDON}"]`);
const popup = () => main().document.querySelector(".webextension-popup-browser");

/** Evaluates an expression in one of the add-on's pages, which live in another process. */
function inPage(browser, code) {
  return new Promise(resolve => {
    const name = `test:${Math.random()}`;
    const script = `{ const { document } = content; sendAsyncMessage("${name}", ${code}); }`;
    browser.messageManager.addMessageListener(name, ({ data }) => resolve(data));
    browser.messageManager.loadFrameScript(`data:,${encodeURIComponent(script)}`, false);
    setTimeout(resolve, 2000); // A page that is replaced meanwhile never answers.
  });
}

async function filled(page) {
  await until("the popup", () => page()?.currentURI?.spec.endsWith("popup.html"));
  await until("its content", () => inPage(page(), 'document.body?.ariaBusy == "false"'));
  await until("it to show", () => page().closest("panel").state == "open");
  return Date.now();
}

/** Holds the keys down in order, then lets go. */
function press(window, ...keys) {
  const input = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
  input.beginInputTransactionForTests(window);
  const events = keys.map(key => {
    const keyCode = key.length == 1 ? key.toUpperCase().charCodeAt(0) : 0;
    return new window.KeyboardEvent("", { key, keyCode });
  });
  events.forEach(event => input.keydown(event));
  events.reverse().forEach(event => input.keyup(event));
}

const actions = {
  async signIn(authority, user, password) {
    Cc["@mozilla.org/security/x509certdb;1"]
      .getService(Ci.nsIX509CertDB)
      .addCertFromBase64(authority, "C,,");
    const origin = "imap://127.0.0.1";
    if (!(await Services.logins.searchLoginsAsync({ origin })).length) {
      const login = Cc["@mozilla.org/login-manager/loginInfo;1"].createInstance(Ci.nsILoginInfo);
      login.init(origin, null, origin, user, password, "", "");
      await Services.logins.addLoginAsync(login);
    }
    await until("the window", () => pane()?.folderTree?.rowCount);
    Services.io.offline = false;
    await refresh("Inbox");
    server().performExpand(null);
  },

  /** Without a window manager the focus follows the pointer, so a popup under it would close. */
  parkPointer() {
    const { windowUtils: utils, screenX, screenY, outerHeight, document } = main();
    const [x, y] = [screenX + 200, screenY + outerHeight - 15];
    utils.sendNativeMouseEvent(x, y, utils.NATIVE_MOUSE_MESSAGE_MOVE, 0, 0, document.body);
  },

  quit() {
    setTimeout(() => Services.startup.quit(Ci.nsIAppStartup.eForceQuit), 50);
  },

  select,

  async command(folder, id, name) {
    await select(folder, id);
    pane().commandController.doCommand(name);
  },

  /** Dropping on a folder makes the same call. */
  async drag(id, source, target) {
    await select(source, id);
    pane().commandController.doCommand("cmd_moveMessage", await folderNamed(target));
  },

  async shown(folder, id) {
    const header = await headerIn(folder, id);
    const keywords = header.getStringProperty("keywords").split(" ");
    const tags = keywords.filter(MailServices.tags.isValidKey);
    return {
      isSpam: header.getStringProperty("junkscore") == "100",
      tags: Object.fromEntries(tags.map(key => [key, MailServices.tags.getColorForKey(key)])),
    };
  },

  async refresh(folder) {
    await refresh(folder);
  },

  /** What the timer does each minute. The timer's own next run stays due. */
  runPeriodicRules() {
    server().setIntValue("nextFilterTime", 0);
    load("/modules/PeriodicFilterManager").PeriodicFilterManager.notify();
    server().setIntValue("nextFilterTime", 0);
  },

  /** Saves the filters in Thunderbird's own spelling, and returns those that are enabled. */
  saveRules() {
    const list = server().getFilterList(null);
    list.saveToDefaultFile();
    const filters = Array.from({ length: list.filterCount }, (_, i) => list.getFilterAt(i));
    return filters.filter(filter => filter.enabled).map(filter => filter.filterName);
  },

  addContact(...addresses) {
    const lines = ["BEGIN:VCARD", "VERSION:4.0", ...addresses.map(a => `EMAIL:${a}`), "END:VCARD"];
    const card = load("/modules/VCardUtils").VCardUtils.vCardToAbCard(lines.join("\r\n"));
    MailServices.ab.getDirectory("jsaddrbook://abook.sqlite").addCard(card);
  },

  async hasAddon() {
    return Boolean(await AddonManager.getAddonByID(ADDON));
  },

  async enableAddon() {
    await (await until("the add-on", () => AddonManager.getAddonByID(ADDON))).enable();
    await running();
  },

  async addonSetup() {
    return (await running()).readJSON("setup.json");
  },

  async useTheme(name) {
    await (await AddonManager.getAddonByID(`thunderbird-compact-${name}@mozilla.org`)).enable();
  },

  button: () => ({ label: button().label, badge: button().getAttribute("badge") }),

  /** Returns the milliseconds from the click until the popup is filled. */
  async openPopup() {
    await until("the last popup to close", () => !popup());
    const start = Date.now();
    button().click();
    return (await filled(popup)) - start;
  },

  async openPopupByKey() {
    await until("the last popup to close", () => !popup());
    press(main(), "Alt", "Shift", "K");
    await filled(popup);
  },

  closePopup: () => popup()?.closest("panel").hidePopup(),

  inPopup: code => inPage(popup(), code),

  press: (...keys) => press(main(), ...keys),

  async chooseFromMenu(label) {
    const menu = pane().document.getElementById("mailContext");
    const tree = pane().threadTree;
    const row = await until("the row", () => {
      tree.scrollToIndex(tree.selectedIndices[0], true);
      return tree.getRowAtIndex(tree.selectedIndices[0]);
    });
    row.dispatchEvent(new (pane().MouseEvent)("contextmenu", { bubbles: true, button: 2 }));
    await until("the menu", () => menu.state == "open");
    const ours = await until("our menu", () => menu.querySelector(':scope > [label="imapksvm"]'));
    ours.openMenu(true);
    await until("it to open", () => ours.menupopup.state == "open");
    ours.menupopup.activateItem(ours.querySelector(`[label="${label}"]`));
  },

  async readFailureWindow() {
    const find = () => Services.wm.getMostRecentWindow("mail:extensionPopup");
    const page = () => find()?.document.querySelector("browser");
    await until("the window", () => page()?.currentURI?.spec.includes("popup.html?"));
    const read = 'document.querySelector(".problem")?.innerText';
    const text = await until("its text", () => inPage(page(), read));
    find().close();
    return text;
  },
};
