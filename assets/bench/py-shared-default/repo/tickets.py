class Ticket:
    def __init__(self, title, labels=[]):
        self.title = title
        self.labels = labels

    def label(self, name):
        if name not in self.labels:
            self.labels.append(name)

    def __str__(self):
        return " ".join([self.title, *(f"[{name}]" for name in self.labels)])
