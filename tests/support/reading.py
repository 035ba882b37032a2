from imapksvm.classifier.vectors import describe


def extract(raw):
    return describe(raw).extract
